"""The Secrets view: the named secrets, and setting, rotating and forgetting one."""

from collections.abc import Sequence
from typing import Any

from app.tui.actions import Action
from app.tui.background import Job
from app.tui.list_view import Done
from app.tui.section import OpenSection
from app.tui.sections.memories.filters import store_choices
from app.tui.whole_list import WholeList
from vault.errors import Conflict
from vault.model.display import counted
from vault.model.events import EventType
from vault.model.vocabulary import Location
from vault.operations.base import Nothing, Scoped
from vault.operations.memory import FORGET, UNDO, OneOrMore
from vault.operations.secrets import LIST_SECRETS, SET_SECRET, NamedSecret, SetSecretRequest
from vault.operations.status import SPACES
from widgets.approvals.secrets import secret_columns, secret_fields, store_of
from widgets.detail_pane import Part
from widgets.fields import labelled
from widgets.form_dialog import FormDialog, FormField, Values
from widgets.line_table import Column

_VALUE = FormField(
    "value", "Value", placeholder="It is not shown", required=True, masked=True, whole_paste=True
)
_ANY_HOST = "Optional: the only host that it may be sent to"


class Secrets(WholeList[NamedSecret]):
    NAME = "secrets"
    TITLE = "Secrets"
    DETAIL = "Secret"
    SEARCH = "Search the names"
    ABOUT = "Secrets that agents ask for by name. No value is shown or copied here."
    ACTIONS = (
        Action("Approvals", "new", "n", "New", "Store a value under a name"),
        Action("Approvals", "rotate", "r,e", "Rotate", "Give the selected name a new value"),
        Action("Approvals", "forget", "d", "Forget", "Forget the secrets; u brings them back"),
    )
    LACKS = frozenset({"file"})
    RELOAD_ON = frozenset({EventType.FACT_CHANGED, EventType.FACT_STORED})
    IS_STACKED = True

    def columns(self) -> Sequence[Column[NamedSecret]]:
        return secret_columns(self.session.clock)

    def key(self, item: NamedSecret) -> str:
        return item.id

    def text(self, item: NamedSecret) -> str:
        return item.name

    def facets(self, item: NamedSecret) -> Values:
        return {"store": store_of(item), "host": item.host or "none"}

    def detail(self, item: NamedSecret) -> Sequence[Part]:
        return [labelled(secret_fields(item, self.session.clock()))]

    def nothing(self) -> tuple[str, str]:
        return (
            "No secret has a name yet",
            "Press `n` to store one. Agents ask for it by name, and you approve.",
        )

    async def everything(self) -> Sequence[NamedSecret]:
        picked = self.session.space
        return await self._listed(Scoped(space=picked.id if picked and picked.kind == "store" else None))

    def open(self, item: NamedSecret) -> None:
        self.post_message(OpenSection("memories", item.id))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return (
            bool(self.chosen) if action in ("rotate", "forget") else super().check_action(action, parameters)
        )

    def action_new(self) -> None:
        Job(self, self._offer_new).start()

    def action_rotate(self) -> None:
        if (secret := self.current) is None or not self.screen.is_active:
            return

        async def save(values: Values) -> None:
            where = {"space": secret.space, "any_host": not values["host"]}
            await self._set(values | {"name": secret.name}, where, "Rotated")

        fields = [_VALUE, FormField("host", "Host", secret.host or "", _ANY_HOST)]
        note = f"The value in {store_of(secret)} is replaced, and its grants end."
        self.app.push_screen(FormDialog(f"Rotate {secret.name}", fields, "Rotate", submit=save, note=note))

    def action_forget(self) -> None:
        async def forget(secrets: list[NamedSecret]) -> Done:
            named = secrets[0].name if len(secrets) == 1 else counted(len(secrets), "secret")
            request = OneOrMore.parse({"ids": [secret.id for secret in secrets]})

            async def bring_back() -> Done:
                await self.session.call(UNDO, request)
                return Done(f"Restored {named}.", show=secrets[0].id)

            await self.session.call(FORGET, request)
            return Done(f"Forgot {named}.", bring_back)

        self.act(forget, removes=True)

    async def _offer_new(self) -> None:
        spaces = (await self.session.call(SPACES, Nothing())).spaces
        # The stores of this project and of all projects are made by their first write.
        checkout = self.session.reviewer.identity.checkout
        usual = {Location.PROJECT.value: checkout.name} if checkout else {}
        usual[Location.GLOBAL.value] = "global"
        stores = usual | {
            id: name for id, name in store_choices(spaces).items() if name not in usual.values()
        }

        async def save(values: Values) -> None:
            store = values["store"]
            where = {"location" if store in usual else "space": store}
            if any(each.name == values["name"] for each in await self._listed(Scoped.parse(where))):
                raise Conflict("That store has a secret of this name. To replace its value, rotate it.")
            await self._set(values, where, "Stored")

        fields = [
            FormField("name", "Name", placeholder="STRIPE_KEY", required=True),
            _VALUE,
            FormField("host", "Host", placeholder=_ANY_HOST),
            FormField("store", "Store", self.session.space.id if self.session.space else "", choices=stores),
        ]
        if self.screen.is_active:
            self.app.push_screen(FormDialog("New secret", fields, "Store", submit=save))

    async def _set(self, values: Values, where: dict[str, Any], done: str) -> None:
        entered = {"name": values["name"], "value": values["value"], "host": values["host"] or None}
        secret = await self.session.call(SET_SECRET, SetSecretRequest.parse(entered | where))
        replaces = " It replaces the value that had this name." * (bool(secret.replaced) and done == "Stored")
        shadows = " Here it comes before the global one." * secret.shadows
        self.did(Done(f"{done} {secret.name}.{replaces}{shadows}", show=secret.id))

    async def _listed(self, scope: Scoped) -> list[NamedSecret]:
        return (await self.session.call(LIST_SECRETS, scope)).secrets
