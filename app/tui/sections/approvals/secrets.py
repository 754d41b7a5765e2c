"""The Secrets view: the named secrets, and setting, rotating and forgetting one."""

from typing import Any

from textual.app import ComposeResult
from textual.widget import Widget

from app.tui.background import Job, if_confirmed
from app.tui.sections.memories.filters import store_choices
from app.tui.session import Session
from vault.errors import Conflict
from vault.model.vocabulary import Location
from vault.operations.base import Nothing, Scoped
from vault.operations.memory import FORGET, OneOrMore
from vault.operations.secrets import LIST_SECRETS, SET_SECRET, NamedSecret, SetSecretRequest
from vault.operations.status import SPACES
from widgets.approvals.secrets import secret_columns, store_of
from widgets.empty import Empty
from widgets.form_dialog import FormDialog, FormField, Values
from widgets.line_table import LineTable
from widgets.memories.dialogs import ConfirmDialog
from widgets.times import span

_VALUE = FormField(
    "value", "Value", placeholder="It is not shown", required=True, masked=True, whole_paste=True
)
_ANY_HOST = "Optional: the only host that it may be sent to"


class Secrets(Widget):
    DEFAULT_CSS = """
    Secrets {
        height: 1fr;
        &.-none LineTable { height: 3; }
    }
    """

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.table = LineTable(secret_columns(session.clock), lambda secret: secret.id, id="secrets")
        self.table.border_title = "Named secrets"
        self.reading = Job(self, self._load)

    def compose(self) -> ComposeResult:
        yield self.table
        yield Empty()

    def on_mount(self) -> None:
        self.query_one(Empty).say(
            "No secret has a name yet", "Press n to store one. Agents ask for it by name, and you approve."
        )

    def new(self) -> None:
        Job(self, self._offer_new).start()

    def rotate(self) -> None:
        if (secret := self.table.current) is None or not self.screen.is_active:
            return

        async def save(values: Values) -> None:
            where = {"space": secret.space, "any_host": not values["host"]}
            await self._set(values | {"name": secret.name}, where, "Rotated")

        fields = [_VALUE, FormField("host", "Host", secret.host or "", _ANY_HOST)]
        note = f"The value in {store_of(secret)} is replaced, and its grants end."
        self.app.push_screen(FormDialog(f"Rotate {secret.name}", fields, "Rotate", submit=save, note=note))

    def forget(self) -> None:
        if (secret := self.table.current) is None or not self.screen.is_active:
            return

        async def work() -> None:
            until = (await self._session.call(FORGET, OneOrMore(id=secret.id))).undo_until
            self.notify(
                f"Forgotten. For {span(until - self._session.clock())}, u in Memories brings it back."
            )
            self.reading.start()

        subject, effect = f"{secret.name} in {store_of(secret)}", "No agent can use it any more."
        self.app.push_screen(
            ConfirmDialog("Forget this secret?", subject, effect, "Forget"), if_confirmed(self, work)
        )

    async def _offer_new(self) -> None:
        spaces = (await self._session.call(SPACES, Nothing())).spaces
        # The stores of this project and of all projects are made by their first write.
        checkout = self._session.reviewer.identity.checkout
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
            FormField(
                "store", "Store", self._session.space.id if self._session.space else "", choices=stores
            ),
        ]
        if self.screen.is_active:
            self.app.push_screen(FormDialog("New secret", fields, "Store", submit=save))

    async def _set(self, values: Values, where: dict[str, Any], done: str) -> None:
        entered = {"name": values["name"], "value": values["value"], "host": values["host"] or None}
        secret = await self._session.call(SET_SECRET, SetSecretRequest.parse(entered | where))
        replaces = " It replaces the value that had this name." * (bool(secret.replaced) and done == "Stored")
        shadows = " Here it comes before the global one." * secret.shadows
        self.notify(f"{done} {secret.name}.{replaces}{shadows}", markup=False)
        await self._load()
        self.table.point_at(secret.id)

    async def _listed(self, scope: Scoped) -> list[NamedSecret]:
        return (await self._session.call(LIST_SECRETS, scope)).secrets

    async def _load(self) -> None:
        picked = self._session.space
        secrets = await self._listed(Scoped(space=picked.id if picked and picked.kind == "store" else None))
        self.table.show(secrets)
        self.table.border_subtitle = str(len(secrets) or "none")
        self.set_class(not secrets, "-none")
        self.query_one(Empty).display = not secrets
        self.refresh_bindings()
