"""The operations of runs, each with the function that answers it."""

from vault.access.handler import bind
from vault.features.runs import end, isolation, listing, retention
from vault.features.runs.findings import (
    add,
    coverage,
    create,
    neighbors,
    results,
    scan,
    search,
    stats,
    triage,
)
from vault.features.runs.inference import infer
from vault.features.runs.queries import select
from vault.features.runs.review import files, findings
from vault.operations.runs.findings import ADD
from vault.operations.runs.graphs import CREATE_GRAPH
from vault.operations.runs.inference import INFER
from vault.operations.runs.lifecycle import END_RUN, KEEP_GRAPH, LIST_RUNS, RETENTION_STATUS, VERIFY_ISOLATION
from vault.operations.runs.queries import STRUCTURED_QUERY
from vault.operations.runs.reads import CHECK_COVERED, FIND, NEIGHBORS, SCAN, SEARCH, STATS
from vault.operations.runs.review import LIST_COVERAGE, LIST_FINDINGS, LIST_GRAPHS, SHOW_FINDING
from vault.operations.runs.triage import IMPORT_RESULTS, TRIAGE

HANDLERS = [
    bind(END_RUN, end.end_run),
    bind(ADD, add.add),
    bind(CHECK_COVERED, coverage.check),
    bind(CREATE_GRAPH, create.create),
    bind(NEIGHBORS, neighbors.neighbors),
    bind(SCAN, scan.scan),
    bind(FIND, search.find),
    bind(SEARCH, search.search),
    bind(STATS, stats.stats),
    bind(TRIAGE, triage.triage),
    bind(IMPORT_RESULTS, results.import_results),
    bind(INFER, infer.infer),
    bind(LIST_RUNS, listing.list_runs),
    bind(STRUCTURED_QUERY, select.answer),
    bind(LIST_COVERAGE, files.list_files),
    bind(LIST_FINDINGS, findings.list_findings),
    bind(SHOW_FINDING, findings.show_finding),
    bind(LIST_GRAPHS, listing.list_graphs),
    bind(KEEP_GRAPH, retention.keep),
    bind(RETENTION_STATUS, retention.retention_status),
    bind(VERIFY_ISOLATION, isolation.verify_isolation),
]
