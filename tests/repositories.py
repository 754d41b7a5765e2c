"""Real git repositories."""

import subprocess


def git(folder, *arguments):
    settings = ["-c", "user.name=t", "-c", "user.email=t@example.org", "-c", "protocol.file.allow=always"]
    subprocess.run(["git", *settings, "-C", folder, *arguments], check=True, capture_output=True)


def repository(folder, remote=None, *options):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", *options)
    git(folder, "commit", "--allow-empty", "-m", "first")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


def clone(source, folder, *options):
    git(source, "clone", *options, source, folder)
    return folder
