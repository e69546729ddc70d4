from scenthound.core.extract import markdown
from tests.core.extract.answers import answer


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
