"""Generated developers' notes of about 120 characters, and questions about them. The same every time."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice


def _words(text: str) -> list[str]:
    return [word.replace("_", " ") for word in text.split()]


_AREAS = _words("""billing search checkout ledger routing catalog inbox profile reporting shipping pricing
    upload calendar inventory payroll support analytics booking warehouse loyalty tax refund fraud media chat
    invoice signup export mapping weather telemetry archive ranking translation audit survey coupon fleet""")
_KINDS = _words("api worker gateway scheduler importer dashboard proxy indexer cli library mailer daemon")
_PARTS = _words("""connection_pool retry_loop cache_layer date_parser rate_limiter job_queue health_check
    image_resizer feature_flag migration_script webhook_handler PDF_renderer CSV_reader lock_file cron_entry
    load_balancer test_fixture build_step type_stub log_formatter event_consumer search_index read_replica
    GraphQL_resolver thread_pool circuit_breaker Helm_chart Docker_image Terraform_module state_machine
    pagination_cursor email_template locale_bundle websocket_hub backup_job metrics_exporter schema_validator
    batch_writer admin_form router_table file_watcher diff_viewer currency_rounding timezone_lookup""")
_FAULTS = _words("""times_out leaks_memory deadlocks drops_messages returns_stale_rows crashes double-counts
    hangs floods_the_logs skips_records runs_twice loses_precision starves_other_tasks fills_the_disk
    garbles_accents reorders_events ignores_cancellation spins_the_CPU truncates_output fails_silently
    rejects_valid_input overflows misses_deadlines corrupts_its_state retries_forever starts_slowly""")
_WHENS = _words("""under_heavy_load after_a_deploy on_Windows on_ARM_laptops at_midnight during_failover in_CI
    behind_the_VPN on_a_cold_start with_empty_input at_month's_end on_slow_networks in_Safari in_staging
    after_a_rollback with_large_payloads when_DNS_flaps on_leap_days during_backups in_offline_mode
    when_clocks_drift with_emoji for_trial_accounts on_old_Android_phones when_the_region_changes""")
_TOOLS = _words("""Postgres Redis Kafka nginx SQLite RabbitMQ Elasticsearch Kubernetes webpack pytest Django
    React gRPC Celery Prometheus Grafana Envoy ClickHouse Bazel Vite Rust Go Node Gradle Spark Airflow Sentry
    Playwright MySQL DynamoDB Ansible FastAPI Svelte Kotlin NATS Consul DuckDB Flink Varnish Nix""")
_FIXES = _words("""add_jitter pin_the_version batch_the_writes raise_the_timeout stream_the_response
    add_an_index clear_the_cache shard_by_tenant restart_the_pod use_a_monotonic_clock lower_the_concurrency
    make_it_idempotent compress_the_body validate_early take_a_row_lock warm_it_first cap_the_queue
    turn_off_keepalive rebuild_from_scratch normalise_to_UTC split_the_transaction load_it_lazily""")
_GAINS = _words("""cost latency simpler_operations better_docs licensing faster_builds fewer_alerts
    type_safety easier_hiring smaller_images portability stricter_ordering quicker_recovery readability""")
_TEAMS = _words(
    "Apps Data Design Docs Edge Growth Infra Legal Mobile Ops Platform QA Risk SRE Sales Support Tools Web"
)
_UNITS = _words("requests rows jobs connections events files megabytes retries messages threads")
_SHAPES = (
    ("The {part} in {service} {fault} {when}; {fix}, as {team} did for {tool} in change {number}.",
     "What should I do when the {part} in {service} {fault}?"),
    ("{team} moved the {part} of {service} from {tool} to {other} for {gain}, in release {version}.",
     "Why does the {part} of {service} use {other}?"),
    ("Keep {service} below {number} {unit} a minute {when}, or its {part} {fault} and {tool} backs up.",
     "How many {unit} can {service} take {when}?"),
    ("Since {tool} {version}, the {part} {fault} {when}. Until {service} upgrades, {fix}.",
     "Which {tool} version broke the {part}?"),
    ("Ask {team} before changing the {part} in {service}: it {fault} {when} unless you {fix}.",
     "Who knows about the {part} in {service}?"),
    ("Incident {number}: {service} was down {when} because the {tool} {part} {fault}. We chose to {fix}.",
     "Why was {service} down {when}?"),
    ("To test the {part} of {service} {when}, start {tool} on port {number} and {fix} beforehand.",
     "How do I test the {part} of {service}?"),
    ("For {gain}, {service} prefers {tool} over {other}, although its {part} sometimes {fault} {when}.",
     "Does {service} prefer {tool} or {other}?"),
)  # fmt: skip


@dataclass(frozen=True)
class Note:
    name: str
    text: str
    question: str
    phrase: str
    """Part of the text, for a server that searches by substring."""


def stream(seed: int | str) -> Iterator[Note]:
    rng = random.Random(seed)
    for serial in count():
        tool, other = rng.sample(_TOOLS, 2)
        slots = {
            "service": f"{rng.choice(_AREAS)}-{rng.choice(_KINDS)}",
            "part": rng.choice(_PARTS),
            "fault": rng.choice(_FAULTS),
            "when": rng.choice(_WHENS),
            "fix": rng.choice(_FIXES),
            "gain": rng.choice(_GAINS),
            "team": rng.choice(_TEAMS),
            "unit": rng.choice(_UNITS),
            "number": rng.randrange(1024, 10_000),
            "version": f"{rng.randrange(1, 20)}.{rng.randrange(30)}",
            "tool": tool,
            "other": other,
        }
        text, question = (shape.format(**slots) for shape in rng.choice(_SHAPES))
        yield Note(f"note-{seed}-{serial}", text, question, text[20:70])


def stored(size: int) -> list[Note]:
    return list(islice(stream(0), size))
