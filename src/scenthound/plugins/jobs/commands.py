"""The hidden command that a background job's process runs."""

from scenthound.cli.app import Commands, Dir, opened

app = Commands()


@app.command("job", hidden=True)
def run_job(folder: Dir, id: str) -> None:
    """Run the crawl or refresh that the web app started."""
    from scenthound.core.engine.running import OnProgress
    from scenthound.plugins.jobs.process import JobKind

    collection = opened(folder)

    def work(kind: JobKind, on_progress: OnProgress) -> None:
        if kind is JobKind.CRAWL:
            collection.crawl(on_progress=on_progress)
        else:
            collection.refresh(
                all=kind is JobKind.REFRESH_ALL, watch=kind is JobKind.WATCH, on_progress=on_progress
            )

    collection.steering.run_job(id, work)
