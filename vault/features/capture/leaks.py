"""Where credentials lie in the clients' plaintext transcripts. It reads them afresh, and keeps nothing."""

from pathlib import Path

from vault.access.call import Call
from vault.background import Interrupted, describe_failure
from vault.features.capture.follower import pauses
from vault.features.capture.settings import CaptureSettings, resolved
from vault.formats.transcripts import Follower, sessions_in
from vault.formats.transcripts.client_files import files_of
from vault.governance.classification.paths import masked_paths
from vault.operations.capture import FoundLeak, Leaks, LeaksRequest


def find_leaks(call: Call, request: LeaksRequest) -> Leaks:
    with call.db.reading():
        followed = CaptureSettings.load(call.db).folders
    files = {
        file
        for client, folders in (*followed.items(), *resolved(request.folders).items())
        for file in files_of(client, list(map(Path, folders)))
    }
    pause, leaks = pauses(call.background), []
    unread: list[str] = []

    def shown(text: str) -> str:
        return masked_paths(call.classifier, text.encode(errors="replace").decode())

    with call.background.not_serving():
        for transcript in sessions_in(files, lambda _file, why: unread.append(why)):
            try:
                record = Follower(call.classifier.detector).read(transcript, pause)
            except Interrupted:
                raise
            except Exception as error:
                unread.append(f"{transcript.files[0]}: {describe_failure(error)}")
                continue
            session = shown(record.source_id)
            leaks += [
                FoundLeak(kind=leak.kind, file=shown(leak.file), line=leak.line, session=session, at=leak.at)
                for leak in record.leaks
            ]
    with call.db.transaction():
        CaptureSettings.load(call.db).model_copy(update={"unseen_leaks": 0}).save(call.db)
        call.audit("leaks_listed", None, found=len(leaks))
    leaks.sort(key=lambda leak: (-leak.at.timestamp(), leak.file, leak.line))
    return Leaks(leaks=leaks, unread=list(map(shown, unread)))
