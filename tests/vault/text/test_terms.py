from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlcipher3
import Stemmer
from hypothesis import example, given, settings
from hypothesis import strategies as st

from vault.text.language.terms import TERMS_VERSION, index_terms, query_terms

awkward_text = st.text() | st.text("aAsStn'’-_./\\:@+#,1 0éİß连の★™\u0301\u200d\ud800\x00")


@pytest.mark.parametrize(
    ("stored", "query"),
    [
        ("We deployed the services", "deploying service"),
        ("She went home", "go"),
        ("Mel bought toys for the children", "buy child"),
        ("Đà Nẵng", "da nang"),
        ("da nang", "ĐÀ NẴNG"),
        ("Größe", "GROSSE"),
        ("cafe\u0301", "café"),
        ("Ｄｏｃｋｅｒ ﬁle ｶﾞｲﾄﾞ", "docker file ガイド"),
        ("\ufeffkuber\u00adnetes\r\n", "kubernetes"),
        ("Postgres™", "postgres"),
        ("МОСКВА, ΟΔΌΣ", "москва οδος"),
        ("नमस्ते दुनिया", "दुनिया"),
        ("call validateJWT()", "validate_jwt"),
        ("call validate_jwt()", "validateJWT"),
        ("validateJWT", "validatejwt jwt validation"),
        ("MAX_RETRIES=3", "max retries maxRetries 3"),
        ("HTTPServer", "http server"),
        ("two PRs and three URLs", "pr prs url"),
        ("foo-bar", "foo-bar foobar bar"),
        ("see (src/a.ts:47).", "src/a.ts:47 src/a.ts a.ts 47"),
        ("C:\\repo\\app.py", "c:/repo/app.py"),
        ("__init__.py", "init"),
        ("node v18.2.0", "18.2.0"),
        ("SHA256 took 250ms", "sha-256 250 ms"),
        ("10,000 rows", "10000"),
        ("C/C++17 and C#.", "c c++ c#"),
        ("Notepad++", "notepad"),
        ("I don’t know", "don't"),
        ("I don't know", "dont"),
        ("Mel's dog", "Mel"),
        ("Mel has a dog", "Mel’s"),
        ("l'école d'O'Brien", "ecole brien"),
        ("this is NOT safe", "NOT"),
        ("SELECT * FROM t", "*"),
        ('say "open sesame"', '"open'),
        ("shipped🚀", "🚀"),
        ("数据库连接池已改为pgbouncer模式", "连接池 模式 pgbouncer 池"),
        ("東京のサーバーを再起動", "サーバー 東"),
        ("데이터베이스를 백업했다", "데이터베이스 백업"),
        ("ฐานข้อมูลล่มเมื่อวาน", "ข้อมูล"),
        ("Deploy: staging uses port 8443", "which port does staging use?"),
    ],
)
def test_every_term_of_the_query_is_found(stored, query):
    assert query_terms(query)
    assert set(query_terms(query)) <= set(index_terms(stored))


@pytest.mark.parametrize(
    ("stored", "query"),
    [
        ("c and c#", "c++"),
        ("c++ and c#", "c"),
        ("c and c++", "c#"),
        ("port 123", "1.2.3"),
        ("it won't", "win"),
        ("连续接收", "连接"),
        ("かき", "がき"),
        ("a" * 80 + "1b", "a" * 80 + "2b"),
    ],
)
def test_different_things_share_no_term(stored, query):
    assert not set(query_terms(query)) & set(index_terms(stored))


def test_the_index_keeps_repeats_and_stop_words_and_a_query_drops_them():
    assert index_terms("The cat, the cats") == ["the", "cat", "the", "cat"]
    assert query_terms("The cat, the cats") == ["cat"]
    assert query_terms("to be or not to be") == ["to", "be", "or", "not"]
    assert query_terms(" \n") == []


def test_a_long_query_is_cut():
    assert query_terms(" ".join(map(str, range(500)))) == [str(number) for number in range(64)]


def test_the_version_names_the_stemmer():
    assert Stemmer.version() in TERMS_VERSION


def test_threads_get_the_same_terms():
    texts = [f"{'ab' * n}connections {'ba' * n}running" * 3 for n in range(12, 28)] * 20
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(index_terms, texts)) == [index_terms(text) for text in texts]


@settings(max_examples=400)
@given(awkward_text)
@example("x" * 200 + " " + "/long" * 40 + " " + "=" * 99 + " " + "y" * 70 + "++")
def test_terms_pass_the_ascii_tokenizer_unchanged(text):
    terms = index_terms(text)
    with closing(sqlcipher3.connect(":memory:")) as database:
        database.execute("CREATE VIRTUAL TABLE notes USING fts5(terms, tokenize='ascii')")
        database.execute("CREATE VIRTUAL TABLE postings USING fts5vocab(notes, 'instance')")
        database.execute("INSERT INTO notes VALUES (?)", (" ".join(terms),))
        stored = [term for (term,) in database.execute("SELECT term FROM postings ORDER BY offset")]
    assert stored == terms
    assert all(len(term) <= 64 for term in terms)
    assert set(query_terms(text)) <= set(terms)
