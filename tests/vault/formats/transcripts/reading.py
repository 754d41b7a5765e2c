from vault.formats.transcripts import Follower, find
from vault.text.detection import Detector

MEMORY = "frgj4wy3lkrwpzfm"


def record_of(path, follower=None):
    (transcript,) = find(path)
    return (follower or Follower(Detector())).read(transcript)


def said(record):
    return [passage.text for passage in record.passages]
