"""Following the coding clients' transcripts, with the reviewer's consent."""
