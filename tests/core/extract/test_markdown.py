from hypothesis import given
from hypothesis import strategies as st

from scenthound.core.extract import chunks, markdown
from tests.core.extract.answers import answer, prose


def converted(markup, content_type="text/html"):
    return markdown(answer(content_type), markup.encode())


def test_headings_lists_tables_and_code_survive_and_links_are_absolute():
    found = converted(
        "<nav><a href=/>Home</a></nav><h1>Terns</h1><ol><li><a href=gulls#a>Gulls</a></ol>"
        "<table><tr><th>Kind<th>Eggs<tr><td>Arctic<td>2</table>"
        "<div class=highlight-python><pre>if tern:\n    dive()</pre></div>"
    )
    assert found.split("\n\n") == [
        "# Terns",
        "1. [Gulls](https://birds.example/guide/gulls#a)",
        "| Kind | Eggs |\n| --- | --- |\n| Arctic | 2 |",
        "```python\nif tern:\n    dive()\n```",
    ]


def test_a_table_used_for_layout_becomes_blocks():
    assert converted("<table><tr><td><h2>Terns</h2><td><center>A</center>b</table>") == "## Terns\n\nA\n\nb"


def test_scripts_and_inline_data_do_not_reach_the_markdown():
    assert converted('<a href="javascript:go()">Go</a> <img src="data:image/png,AA" alt=tern>') == "Go tern"


def test_plain_text_stays_text_and_markdown_stays_markdown():
    assert converted("# one\r\n\r\nand <b>", "text/plain") == "\\# one\n\nand \\<b>"
    assert converted("# one\r\n", "text/markdown") == "# one"


def test_chunks_are_cut_at_headings_but_not_in_code():
    text = "Intro\n\n# [`A_b`](https://a.example/)\n\n## B\n\n```sh\n# comment\n\nls\n```\n\n## C\nText\n# D"
    assert [(chunk.headings, chunk.text) for chunk in chunks(text)] == [
        ((), "Intro"),
        (("A_b", "B"), "# [`A_b`](https://a.example/)\n\n## B\n\n```sh\n# comment\n\nls\n```"),
        (("A_b", "C"), "## C\n\nText"),
        (("D",), "# D"),
    ]


def test_a_key_outlives_changes_to_other_sections():
    *_, before = chunks("# A\n\none\n\n# B\n\ntwo")
    *_, after = chunks(f"# New\n\nzero\n\n# A\n\n{prose(1, 2000)}\n\n# B\n\ntwo")
    assert before == after


def test_each_part_of_long_code_or_a_long_table_stands_alone():
    code = list(chunks("```c\n" + "x++;\n" * 50 + "```", max_chars=100))
    table = list(chunks("| a |\n| --- |\n" + "| 1 |\n" * 50, max_chars=100))
    assert all(chunk.text.startswith("```c\n") and chunk.text.endswith("\n```") for chunk in code)
    assert all(chunk.text.startswith("| a |\n| --- |\n") for chunk in table)
    assert sum(chunk.text.count("x++;") + chunk.text.count("| 1 |") for chunk in code + table) == 100


@given(st.lists(st.sampled_from(["# A\n", "## B\n", "```\n", "\n", "x ", "x" * 70, "- x\n"])).map("".join))
def test_chunks_are_bounded_distinct_and_lose_nothing(text):
    found = list(chunks(text, max_chars=50))
    assert all(len(chunk.text) <= 50 for chunk in found)
    assert len({chunk.key for chunk in found}) == len(found)
    assert sum(chunk.text.count("x") for chunk in found) == text.count("x")
