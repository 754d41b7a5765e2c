"""A memory is read as a whole and through its markup, and its stub fails safe."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.credentials import HEX, api_key, chars
from vault.errors import Rejected
from vault.formats.markdown_notes import Document
from vault.governance.classification.scan_result import ScanResult, sealed_mark
from vault.model.graph import Content
from vault.text.detection import Detector

DETECTOR = Detector()
RNG = random.Random(1)
PW, KEY = "Walnut" + chars(4, "123456789", RNG) + "!x", api_key(RNG)


def found_in(**fields):
    return ScanResult(DETECTOR, Content(**fields), lambda _: False)


LABELS = [
    *((label, PW) for label in ("Password (staging)", "DB_PASSWORD", "Password for the admin", "Passwort")),
    *((label, PW) for label in ("Contraseña", "clave", "Mot de passe", "Пароль", "数据库密码", "パスワード")),
    *((label, KEY) for label in ("Token value", "API key", "API-Schlüssel", "Clé API", "服务的密钥")),
]
DRESSINGS = [
    "{}", "**{}**", "*{}*", "__{}__", "***{}***", "`{}`", "~~{}~~", "<b>{}</b>", "<code>{}</code>",
    '<span class="x">{}</span>', "[{}](https://wiki.internal/a)", "\u200b{}\u2060", "“{}”",
]  # fmt: skip
LAYOUTS = [
    "{}: {}", "- {} = {}", "> {}:&nbsp;{}", "{}&#58; {}", "## {}\n\n{}", "{}\n: {}", "{}\n---\n{}",
    "{}:\n\n- {}", "{}:\n```text\n{}\n```", "| {} | {} |", "| env | {} |\n|---|---|\n| prod | {} |",
    "<dl><dt>{}</dt><dd>{}</dd></dl>", "<tr>\n<th>{}</th>\n<td>{}</td>\n</tr>", "<h2>{}</h2><p>{}</p>",
]  # fmt: skip
FIELDS = [
    lambda label, value: {"title": label, "text": value},
    lambda label, value: {"about": [label], "text": value},
    lambda label, value: {"tags": ["infra", label], "text": value},
    lambda label, value: {"text": "a", "metadata": {label: {"eu": [value]}}},
    lambda label, value: {"text": "a", "metadata": {"env": [{"name": label, "value": value}]}},
    *(lambda label, value, form=form: {"text": form.format(label, value)} for form in LAYOUTS),
]


@settings(max_examples=600, derandomize=True, deadline=None)
@given(*map(st.sampled_from, (LABELS, DRESSINGS, DRESSINGS, FIELDS)))
def test_no_dressing_language_or_field_leaves_the_value_in_the_stub(pair, on_label, on_value, place):
    label, value = pair
    stub = found_in(**place(on_label.format(label), on_value.format(value))).replaced(sealed_mark)
    assert value not in repr(stub)
    assert label in repr(stub)


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("**Password (staging)**: {}", PW),
        ("**Token value**: {}", KEY),
        ("Usuario: admin, clave: {}", PW),
        ("Der API-Schlüssel für den Dienst ist {}", KEY),
        ("服务的密钥为 {}", KEY),
        ("pass\u200bword: <b>{}</b>", PW),
        ("**Password [SEALED:password]: {}", "swordfish"),
    ],
    ids=range(7),
)
def test_the_value_is_found_and_not_its_label(template, value):
    assert list(found_in(text=template.format(value)).values) == [value]


@pytest.mark.parametrize(
    "text",
    [
        "**Token refresh**: handled by the gateway",
        "**Password policy**: twelve characters or more",
        "Use **token rotation** everywhere",
        "Das Passwort ist erforderlich",
        "La contraseña es obligatoria",
        "Le mot de passe est requis",
        "A senha é obrigatória",
        "mutation SignIn($password: String!)",
        "GPG signing key: " + chars(16, HEX, RNG).upper(),
        "Whoever connects without the passphrase is an agent",
        "| you want another passphrase | `lockleaf passwd` |",
        "Edit -> Passwords -> Manage",
        "Write to test@example.com or ops@shop.test",
        "postgres://postgres:postgres@localhost:5432/app",
    ],
)
def test_false_alarms_stay_normal(text):
    assert found_in(text=text).values == {}


def test_a_stub_fails_safe_and_is_stable(vault):
    agent = vault.agent()
    memory = agent.remember(f"postgres://app:{'post' + 'gres'}@db.internal/shop\nor else {PW} and {KEY}")
    stub = "postgres://app:[SEALED:url_password]@db.internal/shop\nor else {0} and {0}"
    assert agent.do("show", id=memory)["text"] == stub.format("[SEALED:possible_credential]")
    services = vault.services
    with services.db.transaction():
        node = services.graph.nodes.get(memory)
        assert (
            vault.services.classifier.rescreen(node, vault.services.graph.spaces[node.space]).secret is None
        )


def test_fields_name_the_value_beside_them(vault):
    agent = vault.agent()
    assert agent.do("remember", title="Prod DB password", text=PW)["level"] == "secret"
    assert agent.do("remember", about=["DB_PASSWORD"], text=PW)["level"] == "secret"
    assert agent.do("remember", text="a", metadata={"password": {"prod": PW}})["level"] == "secret"
    assert agent.do("context.set", key="db_password", value={"prod": PW})["sealed"]
    assert PW.lower() not in vault.dump()


def test_entities_and_relations_name_the_value(vault):
    agent = vault.agent()
    entities = [
        {"name": "DB_PASSWORD", "entityType": "setting", "observations": [PW]},
        {"name": PW, "entityType": "thing", "observations": []},
    ]
    agent.do("entities.create", entities=entities)
    relation = {"from": "db", "to": PW, "relationType": "has_password"}
    assert "[SEALED:password]" in repr(agent.do("entities.relate", relations=[relation])["relations"])
    assert PW.lower() not in vault.dump()
    agent.do("entities.unrelate", relations=[relation])
    assert agent.do("entities.read")["graph"]["relations"] == []


def test_a_link_from_a_credentials_name_to_its_value_is_refused(vault):
    with pytest.raises(Rejected, match="target: holds a credential"):
        vault.agent().do("edges.link", source="DB_PASSWORD", target=PW, rel_type="related_to")


@pytest.mark.parametrize("opening", ["## Admin password\n\n", "The database password is:\n\n- "])
def test_an_import_seals_a_value_under_a_heading_or_a_lead_in(vault, opening):
    entries = [entry.model_dump(mode="json") for entry in Document(opening + PW, "notes").entries({})]
    reply = vault.reviewer().do("import", source="notes.md", entries=entries)
    assert reply["plaintext"] == [{"line": 3, "kind": "password"}]
    assert PW.lower() not in vault.dump()


@pytest.mark.parametrize(
    "template", ["grafana admin -> {}", "sudo there takes {}", '<input type="password" value="{}">']
)
def test_a_line_about_getting_in_names_what_is_made_like_a_password(template):
    assert list(found_in(text=template.format(PW)).values) == [PW]
