"""Setting and listing named secrets."""

from vault.access.call import Call
from vault.access.gate import Admitted
from vault.access.handler import bind
from vault.access.scope import store_to_write, stores_to_read
from vault.access.secret_names import holders, ids_for
from vault.errors import Denied, Invalid, Rejected
from vault.features.memory.named import give_way
from vault.governance.classification.scan_result import SHORTEST_ECHO
from vault.governance.classification.screening import Screened
from vault.model.graph import Content
from vault.model.vocabulary import Level
from vault.operations.base import Scoped
from vault.operations.secrets import (
    LIST_SECRETS,
    RESOLVE,
    SET_SECRET,
    NamedSecret,
    NamedSecrets,
    Resolved,
    ResolveRequest,
    SecretSet,
    SetSecretRequest,
)


def set_secret(call: Call, request: SetSecretRequest) -> SecretSet:
    _check_labels(call, request)
    space = store_to_write(call, request)
    earlier = holders(call, request.name, space.project)
    shadowed = holders(call, request.name, None) if space.project else []
    if (earlier or shadowed) and not call.caller.is_reviewer:
        reason = "only a person sets a name again" if earlier else "only a person shadows a global name"
        call.audit_later("denied", None, space=space.id, by="supervisor", reason=reason)
        raise Denied(f"Access denied: {reason}; give the passphrase, in a terminal or with --passphrase-file")
    current = [node for node in earlier if node.superseded_at is None]
    kept_host = next((node.host for node in reversed(current) if node.host), None)
    # With no credential marked in it, the value is used whole.
    stub = Content(text=request.name, title=request.name)
    screened = Screened(stub, Level.SECRET, secret=stub.model_copy(update={"text": request.value}))
    node, _ = call.write.add(
        space,
        screened,
        secret_name=request.name,
        host=None if request.any_host else request.host or kept_host,
    )
    give_way(call, current, node)
    return SecretSet(
        **dict(_view(call, call.gate.require(node, as_use=False))),
        replaced=[old.id for old in current if not old.is_gone(call.now)],
        shadows=any(not (old.superseded_at or old.is_gone(call.now)) for old in shadowed),
    )


def list_secrets(call: Call, request: Scoped) -> NamedSecrets:
    sealed = call.graph.nodes.sealed_in(space.id for space in stores_to_read(call, request))
    named = [node for node in sealed if node.name and not node.superseded_at and call.gate.may_match(node)]
    views = [_view(call, node) for node in call.gate.admit(named, as_use=False)]
    return NamedSecrets(secrets=sorted(views, key=lambda view: (view.name, view.location == "global")))


def resolve(call: Call, request: ResolveRequest) -> Resolved:
    return Resolved(ids=ids_for(call, request.names, forgotten=request.forgotten))


def _check_labels(call: Call, request: SetSecretRequest) -> None:
    if request.host and request.any_host:
        raise Invalid("host: give a host or any_host, not both")
    labels = {"name": request.name, "host": request.host or ""}
    call.require_plain(**labels)
    value = request.value.strip().casefold()
    for field, label in labels.items():
        if value == label.casefold() or (len(value) >= SHORTEST_ECHO and value in label.casefold()):
            raise Rejected(f"{field}: holds the value, and is not sealed; choose another")


def _view(call: Call, node: Admitted) -> NamedSecret:
    space = call.graph.spaces[node.space]
    is_named = call.caller.is_reviewer or call.gate.is_linked(space)
    return NamedSecret(
        id=node.id,
        name=node.name or "",
        title=node.title or node.text,
        location=space.location,
        context=space.name,
        space=space.id,
        project=call.graph.project_name(space) if is_named else None,
        host=node.host,
        stored_by=node.stored_by,
        replaced_by_agent=node.replaced_by_agent,
        set_at=node.created_at,
        state=node.state(call.now),
    )


HANDLERS = [bind(SET_SECRET, set_secret), bind(LIST_SECRETS, list_secrets), bind(RESOLVE, resolve)]
