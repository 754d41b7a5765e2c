"""Each test gives the whole set of edges, so a guess fails it as surely as a miss."""

from textwrap import dedent

import pytest

from vault.formats.code.graph import SUFFIXES, CodeGraph
from vault.formats.code.sources import source_files


@pytest.fixture
def edges(tmp_path):
    def read(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(dedent(content).encode() if isinstance(content, str) else content)
        graph = CodeGraph(tmp_path)
        for path, _ in source_files(tmp_path, tmp_path, SUFFIXES):
            graph.read(path)
        assert not graph.unreadable
        return {
            f"{file.path}:{edge.source}".rstrip(":")
            + f" {edge.relation} {edge.path}:{edge.symbol}".rstrip(":")
            for file in graph.files()
            for edge in file.edges
        }

    return read


def test_python_follows_aliases_re_exports_and_relative_imports(edges):
    assert edges(
        {
            "src/p/__init__.py": "from .a import f as g\nfrom .b import *\nfrom . import a",
            "src/p/a.py": "def f(): ...\nclass A:\n  def m(self): ...",
            "src/p/b.py": "__all__ = ['h']\ndef h(): ...\ndef unlisted(): ...",
            "src/p/sub/c.py": """
                from ..a import A as Base
                class C(Base[int]):
                    def m(self): super().m()
                    def n(self): self.m()
            """,
            "run.py": """
                import p.a, json
                from p import g, h, unlisted
                def one(): g(); h(); unlisted(); json.loads()
                def two(): p.a.A()
            """,
            "tools/json.py": "def loads(): ...",
        }
    ) == {
        "src/p/__init__.py imports src/p/a.py",
        "src/p/__init__.py imports src/p/b.py",
        "src/p/sub/c.py imports src/p/a.py",
        "src/p/sub/c.py:C inherits src/p/a.py:A",
        "src/p/sub/c.py:C.m calls src/p/a.py:A.m",
        "src/p/sub/c.py:C.n calls src/p/sub/c.py:C.m",
        "run.py imports src/p/__init__.py",
        "run.py imports src/p/a.py",
        "run.py:one calls src/p/a.py:f",
        "run.py:one calls src/p/b.py:h",
        "run.py:two calls src/p/a.py:A",
    }


@pytest.mark.parametrize(
    "code",
    [
        "def g(f): f()",
        "def g(*, f: int = 1): f()",
        "def g():\n  f = other\n  f()",
        "def g():\n  for _, f in x: f()",
        "def g():\n  with x as (f, _): f()",
        "def g():\n  [(f := y) for y in x]\n  f()",
        "def g():\n  match x:\n    case [f]: f()",
        "def g():\n  from elsewhere import f\n  f()",
        "def g(): [f() for f in x]; lambda f: f()",
        "def g():\n  global f\n  f = 1\nf()",
        "if x:\n  from elsewhere import f\nf()",
        "def g(x): x.f()",
        "class A:\n  def h(self): ...\n  def g(self): h()",
        "class A:\n  def h(self): ...\n  @staticmethod\n  def g(x): x.h()",
        "class A:\n  def h(self): ...\n  def g(self): self.h = 1; self.h()",
    ],
)
def test_python_does_not_guess(edges, code):
    assert edges({"a.py": f"def f(): ...\n{code}", "b.py": "f()"}) == set()


def test_circles_end(edges):
    files = {
        "a.py": "from b import f, B\nclass A(B):\n  def m(self): self.x(); f()",
        "b.py": "from a import *\nclass B(A): ...",
    }
    assert edges(files) == {
        "a.py imports b.py",
        "b.py imports a.py",
        "a.py:A inherits b.py:B",
        "b.py:B inherits a.py:A",
    }


def test_a_tangle_of_wildcards_ends(edges):
    tangle = "".join(f"from m{n} import *\n" for n in range(14)) + "print()"
    assert len(edges({f"m{n}.py": tangle for n in range(14)})) == 14 * 13


def test_typescript_follows_barrels_defaults_and_path_aliases(edges):
    assert edges(
        {
            "tsconfig.json": '{"compilerOptions": {/* ours */ "paths": {"@/*": ["./lib/*"],},}}',
            "lib/a.ts": """
                export const f = () => 1;
                export interface I {}
                export default class A { constructor() {} m() {} }
                function hidden() {}
            """,
            "lib/index.ts": "export * from './a.js'; export { default as Base, f as g } from './a';",
            "view.tsx": """
                import { Base, g, hidden, type I } from './lib';
                import * as all from '@/a';
                export class B extends Base implements I {
                    constructor() { super(); }
                    n = () => { this.m(); [].map(function () { this.n(); }); };
                }
                function Row() { g(); hidden(); return <div />; }
                export function Page() { all.f(); new B(); return <Row />; }
            """,
        }
    ) == {
        "lib/index.ts imports lib/a.ts",
        "view.tsx imports lib/index.ts",
        "view.tsx imports lib/a.ts",
        "view.tsx:B inherits lib/a.ts:A",
        "view.tsx:B inherits lib/a.ts:I",
        "view.tsx:B.constructor calls lib/a.ts:A.constructor",
        "view.tsx:B.n calls lib/a.ts:A.m",
        "view.tsx:Row calls lib/a.ts:f",
        "view.tsx:Page calls lib/a.ts:f",
        "view.tsx:Page calls view.tsx:B",
        "view.tsx:Page calls view.tsx:Row",
    }


def test_commonjs(edges):
    assert edges(
        {
            "a.js": "function f() {}\nmodule.exports = { f, g() { f(); } };",
            "b.cjs": "module.exports = class B {};",
            "c.js": """
                const { f: h } = require('./a'), a = require('./a'), B = require('./b.cjs');
                class C extends B {}
                exports.run = function () { h(); a.g(); };
            """,
        }
    ) == {
        "a.js:g calls a.js:f",
        "c.js imports a.js",
        "c.js imports b.cjs",
        "c.js:C inherits b.cjs:B",
        "c.js:run calls a.js:f",
        "c.js:run calls a.js:g",
    }


@pytest.mark.parametrize("suffix", ["js", "ts"])
@pytest.mark.parametrize(
    "code",
    [
        "function g({ a: [f] = [] }) { f(); }",
        "const g = f => f();",
        "function g() { { var f = 1; } f(); }",
        "function g() { for (const f of x) f(); try {} catch (f) { f(); } }",
        "f = other; f();",
        "x.f(); // f()",
    ],
)
def test_javascript_does_not_guess(edges, code, suffix):
    assert edges({f"a.{suffix}": f"function f() {{}}\n{code}", "b.js": "f()"}) == set()


def test_go(edges):
    assert edges(
        {
            "go.mod": "module example.org/shop\n",
            "lib/a.go": "package store\ntype Base struct{}\nfunc Open() { helper := helper(); helper() }",
            "lib/b.go": "package store\nfunc helper() {}\nfunc (b *Base) Close() {}",
            "main.go": """
                package main
                import "example.org/shop/lib"
                type Shop struct{ *store.Base }
                func (s Shop) Stop() { s.Close() }
                func shadowed(store Other) { store.Open() }
                func main() { store.Open(); helper(); _ = Shop(x) }
            """,
        }
    ) == {
        "lib/a.go:Open calls lib/b.go:helper",
        "main.go imports lib/a.go",
        "main.go imports lib/b.go",
        "main.go:Shop inherits lib/a.go:Base",
        "main.go:Shop.Stop calls lib/b.go:Base.Close",
        "main.go:main calls lib/a.go:Open",
    }


def test_rust(edges):
    assert edges(
        {
            "Cargo.toml": '[package]\nname = "my-shop"',
            "src/lib.rs": "mod pay; pub use pay::{pay, card::Card as C}; pub trait T {}",
            "src/pay.rs": """
                pub mod card;
                pub fn pay() { let c = card::Card::new(); }
                fn shadowed(pay: fn()) { pay(); }
                mod tests { use super::*; fn t() { let pay = pay(); }
                    fn u() { if let Some(pay) = x { pay(); } } }
            """,
            "src/pay/card.rs": """
                pub struct Card;
                impl Card { pub fn new() -> Self { pay(); Self::check() } fn check() {} }
                impl crate::T for Card { fn go(&self) { self.check(); super::pay(); } }
            """,
            "src/main.rs": "use my_shop::C; fn main() { my_shop::pay(); C::new(); }",
        }
    ) == {
        "src/lib.rs imports src/pay.rs",
        "src/lib.rs imports src/pay/card.rs",
        "src/pay.rs imports src/pay/card.rs",
        "src/pay.rs:pay calls src/pay/card.rs:Card.new",
        "src/pay.rs:tests.t calls src/pay.rs:pay",
        "src/pay/card.rs:Card inherits src/lib.rs:T",
        "src/pay/card.rs:Card.new calls src/pay/card.rs:Card.check",
        "src/pay/card.rs:Card.go calls src/pay/card.rs:Card.check",
        "src/pay/card.rs:Card.go calls src/pay.rs:pay",
        "src/main.rs imports src/lib.rs",
        "src/main.rs:main calls src/pay.rs:pay",
        "src/main.rs:main calls src/pay/card.rs:Card.new",
    }


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_files_as_people_save_them(edges, encoding):
    code = "# café\r\ndef f(): ...\r\ndef g():\r\n  f()".encode(encoding)
    assert edges({"A.PY": code}) == {"A.PY:g calls A.PY:f"}


def test_deep_nesting(edges):
    assert edges({"a.js": "function f() {}\n" + "[" * 3000 + "f()" + "]" * 3000}) == {"a.js calls a.js:f"}
