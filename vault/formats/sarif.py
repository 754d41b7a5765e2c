"""Reads SARIF 2.1, the report format of static analysers, into findings.

Snippets of source are only hashed: the line that a scanner flags often holds the credential itself.
"""

import json
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

from pydantic import ValidationError

from vault.errors import Invalid, Limit, NotFound
from vault.formats import sarif_schema as schema
from vault.formats.json_spans import JsonContainer
from vault.formats.sarif_severity import cwe_of, is_about_security, severity_of
from vault.model.base import describe_problem
from vault.operations.importing import Problem
from vault.operations.runs.triage import ReportedResult

OWN_PROPERTY = "lockleaf"
"""In Lockleaf's own export, this property of a result holds the finding as it was stored."""
OWN_FINGERPRINT = "lockleaf/v1"
_REMEDY = "--graph takes a SARIF 2.1 report, as its tool wrote it"
_LARGEST_BYTES = 256 * 2**20
_SNIFFED_BYTES = 64 * 1024
_LONGEST_LABEL = 300
_LONGEST_DESCRIPTION = 2000
_OPENING = re.compile(r'\s*\{\s*("(\$schema|version)"\s*:\s*"[^"]*"\s*,\s*)*"runs"\s*:')
_CONFIDENCE = {"very-high": 0.95, "high": 0.9, "medium": 0.6, "low": 0.3}


def recognises(path: Path) -> bool:
    """Whether the file is SARIF, judged by how it begins."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            head = file.read(_SNIFFED_BYTES)
    except OSError:
        # The reader that gets it instead says why.
        return False
    return bool(_OPENING.match(head.decode(json.detect_encoding(head), errors="replace")))


class SarifReport:
    def __init__(self, path: Path, locate: Callable[[str], str], source: Callable[[str], list[str]]) -> None:
        """Refuses a file that is not SARIF 2.1.

        `locate` turns a tool's path into the project's, and `source` gives that file's lines, if known.
        """
        self.path = path
        self._locate = locate
        self._source = source
        text = _read(path)
        try:
            self._log = schema.Log.model_validate(json.loads(text))
        except json.JSONDecodeError as error:
            raise Invalid(f"{path}, line {error.lineno}: is not valid JSON; {_REMEDY}") from None
        except ValidationError as error:
            raise Invalid(f"{path} is not SARIF 2.1: {_first_problem(error)}; {_REMEDY}") from None
        except (RecursionError, ValueError):
            raise Limit(f"{path} nests too deeply, or holds too long a number; write it again") from None
        self._text = text

    @cached_property
    def _runs(self) -> JsonContainer:
        return JsonContainer(self._text).child("runs")

    def entries(self) -> Iterator[ReportedResult | Problem]:
        for number, run in enumerate(self._log.runs):
            lines = self._runs.child(number).child("results").lines() if run.results else []
            rules = {rule.id: rule for tool in (*run.tool.extensions, run.tool.driver) for rule in tool.rules}
            for place, (line, raw) in enumerate(zip(lines, run.results, strict=True)):
                where = f"runs[{number}].results[{place}]"
                try:
                    result = schema.SarifResult.model_validate(raw)
                    if result.is_open or isinstance(result.properties.get(OWN_PROPERTY), dict):
                        yield self._finding(line, run, result, _rule(run, rules, result))
                except ValidationError as error:
                    yield Problem(line=line, message=f"{where}: {_first_problem(error)}")
                except (Invalid, Limit) as error:
                    yield Problem(line=line, message=f"{where}: {error.message}")

    def _finding(
        self, line: int, run: schema.SarifRun, result: schema.SarifResult, rule: schema.SarifRule
    ) -> ReportedResult:
        place = next((at.physical_location for at in result.locations if at.physical_location), None)
        named = _path(run, place.artifact_location) if place else None
        file, region = named and self._locate(named), place.region if place else schema.Region()
        finding = result.properties.get(OWN_PROPERTY)
        if not isinstance(finding, dict):
            finding = _described(run, result, rule) | {"file": file, "line": region.start_line}
        prints = result.fingerprints or result.partial_fingerprints
        theirs = sorted(f"{name}={value}" for name, value in prints.items() if name != OWN_FINGERPRINT)
        return ReportedResult.parse(
            {
                "line": line,
                "finding": finding | {"type": "finding"},
                "fingerprint": _digest(" ".join(theirs)),
                "code": _digest(self._code(file, region)),
            }
        )

    def _code(self, file: str | None, region: schema.Region) -> str:
        """The first line that a result points at."""
        if region.snippet.text.strip():
            return region.snippet.text.strip().splitlines()[0]
        lines, number = self._source(file) if file else [], region.start_line or 0
        return lines[number - 1] if 0 < number <= len(lines) else ""


def _described(run: schema.SarifRun, result: schema.SarifResult, rule: schema.SarifRule) -> dict[str, object]:
    tool = run.tool.driver.name
    message = _message(result.message, rule, run.tool.driver)
    label = f"{rule.id}: {message}" if rule.id else message
    confidence = result.properties.get("issue_confidence") or rule.properties.get("precision")
    short = _cut(label.splitlines()[0], _LONGEST_LABEL)
    metadata = {
        "severity": severity_of(result, rule).value,
        "security": is_about_security(result, rule),
        "confidence": _CONFIDENCE.get(str(confidence).lower()),
        "agent": tool,
        "agent_type": tool,
        "rule": rule.id,
        "cwe": cwe_of(result, rule),
        "help": rule.help_uri,
        "description": None if short == label else _cut(message, _LONGEST_DESCRIPTION),
        "fix": _cut(result.fixes[0].description.text, _LONGEST_LABEL) if result.fixes else None,
    }
    return {"label": short, "metadata": {k: v for k, v in metadata.items() if v not in (None, "")}}


def _digest(text: str) -> str | None:
    """Blind to white space, which a formatter changes."""
    squeezed = "".join(text.split())
    return sha256(squeezed.encode(errors="replace")).hexdigest() if squeezed else None


def _read(path: Path) -> str:
    try:
        if path.stat().st_size > _LARGEST_BYTES:
            raise Limit(f"{path} is over the limit of 256 MiB; scan fewer files at a time")
        data = path.read_bytes()
        return data.decode(json.detect_encoding(data))
    except FileNotFoundError:
        raise NotFound(f"{path} does not exist; check the path") from None
    except OSError as error:
        raise Invalid(f"{path} can't be read ({error.strerror}); check it and try again") from None
    except UnicodeError:
        raise Invalid(f"{path} is not UTF-8 text, as SARIF must be; save it as UTF-8") from None


def _first_problem(error: ValidationError) -> str:
    return describe_problem(error.errors(include_input=False)[0])


def _cut(text: str, longest: int) -> str:
    """Between words, since half a credential would get past the filter."""
    return text if len(text) <= longest else f"{text[:longest].rpartition(' ')[0]} …".lstrip()


def _rule(
    run: schema.SarifRun, rules: dict[str, schema.SarifRule], result: schema.SarifResult
) -> schema.SarifRule:
    rule_id = result.rule_id or result.rule.id
    index = max(result.rule_index, result.rule.index)
    if not rule_id and 0 <= index < len(run.tool.driver.rules):
        return run.tool.driver.rules[index]
    return rules.get(rule_id) or schema.SarifRule(id=rule_id)


def _message(message: schema.Message, rule: schema.SarifRule, driver: schema.Component) -> str:
    template = (driver.global_message_strings | rule.message_strings).get(message.id, message)
    text = (message.text or message.markdown or template.text).strip()
    if not text:
        raise Invalid("message: has no text")
    values = {str(number): argument for number, argument in enumerate(message.arguments)}
    if not values:
        return text
    return re.sub(r"\{\{|\}\}|\{(\d+)\}", lambda m: values.get(m[1], m[0]) if m[1] else m[0][0], text)


def _path(run: schema.SarifRun, location: schema.ArtifactLocation) -> str | None:
    if not location.uri and 0 <= location.index < len(run.artifacts):
        location = run.artifacts[location.index].location
    if not location.uri:
        return None
    uri, bases = location.uri.replace("\\", "/"), dict(run.original_uri_base_ids)
    base_id = location.uri_base_id
    try:
        # Each base is used once, so bases that name each other end.
        while base := bases.pop(base_id, None):
            uri, base_id = urljoin(base.uri, uri), base.uri_base_id
        parts = urlsplit(uri)
    except ValueError:
        raise Invalid("artifactLocation.uri: is not a URI") from None
    return re.sub(r"^/(?=[A-Za-z]:)", "", unquote(parts.path)) if parts.scheme == "file" else unquote(uri)
