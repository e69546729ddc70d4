import duckdb

from tests.crawling import page


def test_duckdb_reads_pages_chunks_and_steps_with_their_types(serve, collect, tmp_path):
    birds = collect(serve({"/": page("home", "/1"), "/1": page(1)}).url())
    birds.crawl()

    def read(name, columns, **options):
        birds.export(tmp_path / name, **options)
        return duckdb.read_parquet(str(tmp_path / name)).select(columns).fetchall()

    assert read("a.parquet", "url, markdown, depth, on_topic, year(fetched_at)") == [
        (each.url, each.markdown, each.depth, True, each.fetched_at.year) for each in birds.pages()
    ]
    assert read("a.chunks.parquet", "id, text, headings") == [
        (chunk.id, chunk.text, []) for each in birds.pages() for chunk in each.chunks()
    ]
    assert read("b.parquet", "op", since="1d") == [("add",), ("add",)]
    assert read("c.parquet", "op", since="now") == []
