"""How severe a SARIF result is.

A level says only how a tool ranks its own rules: a linter's error is a missing comma, and a scanner's note
a possible injection. So only a result about security can be more than low.
"""

import re

from vault.formats.sarif_schema import SarifResult, SarifRule
from vault.model.vocabulary import Severity

_BY_LEVEL = {"error": Severity.HIGH, "warning": Severity.MEDIUM, "note": Severity.LOW, "none": Severity.INFO}
LEAST_SCORES = {Severity.CRITICAL: 9.0, Severity.HIGH: 7.0, Severity.MEDIUM: 4.0, Severity.LOW: 0.1}
"""CVSS's ranges."""
_CWE = re.compile(r"\bcwe[-/: ]0*(\d+)", re.I)
_SECURITY = re.compile(
    r"\b(security|insecure|vulnerab\w+|cwe|cve|ghsa|owasp|injections?|xss|csrf|ssrf"
    r"|secrets?|credentials?|passwords?|(api|access|private) (key|token)s?)\b",
    re.I,
)


def level_of(result: SarifResult, rule: SarifRule) -> str:
    return result.level or (
        (rule.default_configuration.level or "warning") if result.kind == "fail" else "none"
    )


def cwe_of(result: SarifResult, rule: SarifRule) -> str | None:
    found = _CWE.search(_classes(result, rule))
    return found and f"CWE-{found[1]}"


def is_about_security(result: SarifResult, rule: SarifRule) -> bool:
    if _score(result, rule) is not None or _SECURITY.search(_classes(result, rule)):
        return True
    # By GitHub's convention, that property is the severity of a rule that is not about security.
    if "problem.severity" in rule.properties:
        return False
    return bool(_SECURITY.search(f"{rule.id} {rule.name} {rule.short_description.text}".replace("_", " ")))


def severity_of(result: SarifResult, rule: SarifRule) -> Severity:
    if (score := _score(result, rule)) is not None:
        return next((severity for severity, least in LEAST_SCORES.items() if score >= least), Severity.INFO)
    severity = _BY_LEVEL[level_of(result, rule)]
    return severity if is_about_security(result, rule) else min(severity, Severity.LOW, key=lambda s: s.rank)


def _score(result: SarifResult, rule: SarifRule) -> float | None:
    score = str((rule.properties | result.properties).get("security-severity", ""))
    return float(score) if re.fullmatch(r"\d{1,2}(\.\d+)?", score) else None


def _classes(result: SarifResult, rule: SarifRule) -> str:
    """The tags, categories and taxa that it is filed under."""
    bags = (rule.properties, result.properties)
    taxa = (*result.taxa, *(relationship.target for relationship in rule.relationships))
    return " ".join(
        [
            *(str(bag.get(name, "")) for bag in bags for name in ("tags", "category", "cwe")),
            *(f"{taxon.tool_component.name}-{taxon.id}" for taxon in taxa),
        ]
    )
