"""The operations on files, each with the function that answers it."""

from vault.access.handler import bind
from vault.features.files import listing, page, subjects
from vault.operations.files import FILE_PAGE, FILES_OF, LIST_FILES

HANDLERS = [
    bind(LIST_FILES, listing.list_files),
    bind(FILES_OF, subjects.files_of),
    bind(FILE_PAGE, page.file_page),
]
