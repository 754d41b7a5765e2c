"""Calls through variables, fields, aliases and configurations, and around syntax errors."""

import json

import pytest

from tests.vault.formats.test_code_languages import edges  # noqa: F401


@pytest.fixture
def called(edges):  # noqa: F811
    """What the function `use` calls."""

    def read(files):
        calls = (edge.split(" calls ") for edge in edges(files) if " calls " in edge)
        return {callee.partition(":")[2] for caller, callee in calls if caller.lower().endswith("use")}

    return read


PYTHON = """
class Bag:
    def get(self): ...
    def __enter__(self) -> Self: ...
class Other:
    def get(self): ...
class Shop:
    kept: "Bag | None" = None
    def __init__(self, bag: Bag):
        self.given = bag
        self.made = None
        self.made = Bag()
    @property
    def bag(self) -> Bag: ...
def make() -> Optional[Bag]: ...
@contextmanager
def lent() -> Iterator[Bag]: ...
alias = Bag.get
"""
TYPESCRIPT = """
class Bag { get() {} }
class Other { get() {} }
interface Holder { bag: Bag }
interface Wider extends Holder {}
type Props = { bag?: Bag | null };
class Shop { made = new Bag(); constructor(private given: Bag) {} get bag(): Bag {} }
async function make(): Promise<Bag> {}
"""
GO = """package a
type Bag struct{}
func (b *Bag) Get() {}
type Other struct{}
func (o Other) Get() {}
type Shop struct { bag *Bag; all map[string]Bag; Other }
func make2() (*Bag, error) {}
"""
RUST = """
struct Bag; impl Bag { fn get(&self) {} }
struct Other; impl Other { fn get(&self) {} }
struct Shop { bag: Box<Bag>, all: Vec<Bag> } impl Shop { fn bag(&self) -> Other {} }
struct Pair(Other, Bag);
fn make() -> Result<Bag, Error> {}
"""
PRELUDES = {"py": PYTHON, "ts": TYPESCRIPT, "go": GO, "rs": RUST, "js": "class Bag { get() {} }\n"}


@pytest.mark.parametrize(
    ("suffix", "code", "also"),
    [
        ("py", "def use(b: Bag): b.get()", ""),
        ("py", "def use(b: 't.Optional[Bag]' = None):\n  b = b or other()\n  b.get()", ""),
        ("py", "def use():\n  b: Bag = other()\n  b.get()", ""),
        ("py", "def use(s: Shop): s.kept.get()", ""),
        ("py", "def use(s: Shop): s.given.get()", ""),
        ("py", "def use(s: Shop): s.made.get()", ""),
        ("py", "def use(s: Shop): s.bag.get()", ""),
        ("py", "def use(bs: list[Bag]): [b.get() for b in sorted(bs[1:])]", ""),
        ("py", "def use(kind: type[Bag]): kind().get()", "Bag"),
        ("py", "def use(): make().get()", "make"),
        ("py", "def use():\n  with Bag() as b: b.get()", "Bag"),
        ("py", "def use():\n  with lent() as b: b.get()", "lent"),
        ("py", "def use(): alias()", ""),
        ("ts", "function use(b?: Bag | undefined) { b?.get() }", ""),
        ("ts", "function use() { let b: Bag; b = other(); b.get() }", ""),
        ("ts", "function use(s: Shop) { s.given.get() }", ""),
        ("ts", "function use(s: Shop) { s.made.get() }", ""),
        ("ts", "function use(s: Shop) { s.bag.get() }", ""),
        ("ts", "function use(h: Wider) { h.bag.get() }", ""),
        ("ts", "function use({ bag }: Props) { bag!.get() }", ""),
        ("ts", "function use<T extends Bag>(bs: readonly T[]) { for (const b of bs) b.get() }", ""),
        ("ts", "function use(o: Other) { (o as Bag).get() }", ""),
        ("ts", "function use(o: Other) { const b = o as Bag; b.get() }", ""),
        ("ts", "async function use() { const b = await make(); b.get() }", "make"),
        ("js", "class A { constructor() { this.b = new Bag() } use() { this.b.get() } }", ""),
        ("go", "func Use(b *Bag) { b.Get() }", ""),
        ("go", "func Use(Bag Bag) { Bag.Get() }", ""),
        ("go", "func Use() { var a, b Bag; b.Get() }", ""),
        ("go", "func Use() { o, b := Other{}, &Bag{}; b.Get() }", ""),
        ("go", "func Use(x any) { x.(*Bag).Get() }", ""),
        ("go", "func (s *Shop) Use() { s.bag.Get() }", ""),
        ("go", "func Use(s Shop) { for _, b := range s.all { b.Get() } }", ""),
        ("go", "func Use() { b, err := make2(); b.Get() }", "make2"),
        ("rs", "fn to_use(b: &mut Bag) { b.get() }", ""),
        ("rs", "fn to_use(b: Other) { let b: Bag = b.into(); b.get() }", ""),
        ("rs", "impl Shop { fn to_use(&self) { self.bag.get() } }", ""),
        ("rs", "fn to_use(s: Arc<Shop>) { for b in s.all.iter() { b.get() } }", ""),
        ("rs", "fn to_use(p: Pair) { p.1.get() }", ""),
        ("rs", "fn to_use(b: Option<Bag>) { if let Some(b) = b { b.get() } }", ""),
        ("rs", "fn to_use() { make()?.get() }", "make"),
    ],
)
def test_a_method_of_a_known_type(called, suffix, code, also):
    method = "Bag.Get" if suffix == "go" else "Bag.get"
    assert called({f"a.{suffix}": PRELUDES[suffix] + code}) == {method, *also.split()}


@pytest.mark.parametrize(
    ("suffix", "code"),
    [
        ("py", "def use(b: Bag | Other): b.get()"),
        ("py", "def use(b: list[Bag], c: dict[str, Bag], *d: Bag): b.get(); c.get(); d.get()"),
        ("py", "def use(b: Bag): b()"),
        ("py", "def use(b: Bag, o: Other):\n  x = b\n  x = o\n  x.get()"),
        ("py", "def use():\n  a = b\n  b = a\n  a.get()"),
        ("py", "def use(b: 'not a type'): b.get()"),
        ("ts", "function use(b: Bag | Other, c: Bag[], d: Map<string, Bag>) { b.get(); c.get(); d.get() }"),
        ("ts", "function use<Bag>(b: Bag) { b.get() }"),
        ("ts", "function use(b: Bag) { let x = b; x = other(); x.get() }"),
        ("go", "func Use[Bag any](b Bag) { b.Get() }"),
        ("go", "func Use(b Bag) { if b := other(); ok { b.Get() } }"),
        ("rs", "fn to_use(b: Vec<Bag>) { b.get(0) }"),
        ("rs", "fn to_use(b: Bag) { let b = other(); b.get() }"),
    ],
)
def test_no_guess_at_a_type(called, suffix, code):
    assert called({f"a.{suffix}": PRELUDES[suffix] + code}) == set()


@pytest.mark.parametrize(
    ("suffix", "code"),
    [
        ("ts", "interface Store { Put(): void }\nfunction use(s: Store) { s.Put() }"),
        ("go", "package a\ntype Store interface { Put() }\nfunc Use(s Store) { s.Put() }"),
        ("rs", "trait Store { fn Put(&self); } fn to_use(s: &dyn Store) { s.Put() }"),
        ("rs", "trait Store { fn Put(&self); } fn to_use<S>(s: S) where S: Store { s.Put() }"),
        ("rs", "trait Store { fn Put(&self) {} } struct A; impl Store for A {} fn to_use(a: A) { a.Put() }"),
    ],
)
def test_a_method_of_an_interface(called, suffix, code):
    assert called({f"a.{suffix}": code}) == {"Store.Put"}


@pytest.mark.parametrize(
    "alias",
    [
        "export const alias = real",
        "export const alias = real as Handler",
        "export const alias = real as unknown as typeof real",
        "export const alias: Handler = real satisfies Handler",
        "export const alias = (real<string>).bind(null)",
        "import * as all from './real'; export const { real: alias } = all",
        "const between = real; export { between as alias }; export type alias = string",
    ],
)
def test_an_alias_calls_what_it_names(called, alias):
    files = {
        "real.ts": "export function real() {}",
        "alias.ts": f"import {{ real }} from './real'\ninterface Handler {{ (): void }}\n{alias}",
        "use.ts": "import { alias } from './alias'\nfunction use() { alias() }",
    }
    assert called(files) == {"real"}


def test_each_file_takes_the_paths_of_the_referenced_configuration_that_covers_it(edges):  # noqa: F811
    def paths(folder):
        return {"compilerOptions": {"paths": {"@/*": [f"{folder}/*"]}}}

    configs = {
        "tsconfig.json": {"files": [], "references": [{"path": "./tools"}, {"path": "./tsconfig.app.json"}]},
        "tsconfig.app.json": {"extends": ["./absent", "shared/base"], "include": ["src/**/*.ts"]},
        "node_modules/shared/base.json": paths("${configDir}/src"),
        "tools/tsconfig.json": {"extends": "./tsconfig", "references": [{"path": ".."}], **paths(".")},
    }
    sources = {"src/a.ts": "", "src/b.ts": "import '@/a'", "tools/a.ts": "", "tools/b.ts": "import '@/a'"}
    assert edges({name: json.dumps(config) for name, config in configs.items()} | sources) == {
        "src/b.ts imports src/a.ts",
        "tools/b.ts imports tools/a.ts",
    }


@pytest.mark.parametrize(
    ("suffix", "flaw"),
    [
        ("ts", "type Make = {\n  <T>(a: T): T\n  <T>(): T\n}"),
        ("ts", "interface Get {\n  <K extends A>(key: K): B[K]\n  // or\n  <K extends C>(key: K): D<K>\n}"),
        ("ts", "export type * from './types'"),
        ("js", "function broken() { let = = 1; }"),
        ("py", "def broken():\n  x = = 1"),
        ("go", "func broken() { x := := 1 }"),
        ("rs", "fn broken() { let = = 1; }"),
    ],
)
def test_a_local_syntax_error_does_not_cost_the_file(called, suffix, flaw):
    before, after = {
        "py": ("def real(): ...", "def use(): real()"),
        "go": ("package a\nfunc real() {}", "func Use() { real() }"),
        "rs": ("fn real() {}", "fn to_use() { real() }"),
    }.get(suffix, ("function real() {}", "function use() { real() }"))
    assert called({f"a.{suffix}": f"{before}\n{flaw}\n{after}"}) == {"real"}
