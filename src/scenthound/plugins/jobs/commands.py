"""The hidden command that a background job's process runs."""

from scenthound.cli.app import Commands, Dir, opened

app = Commands()


@app.command(hidden=True)
def errand(folder: Dir, id: str) -> None:
    """Run the crawl or refresh that the web app started."""
    from scenthound.core.engine.running import OnProgress
    from scenthound.plugins.jobs.process import Job

    collection = opened(folder)

    def work(job: Job, on_progress: OnProgress) -> None:
        if job is Job.CRAWL:
            collection.crawl(on_progress=on_progress)
        else:
            collection.refresh(all=job is Job.REFRESH_ALL, watch=job is Job.WATCH, on_progress=on_progress)

    collection.steering.carry_out(id, work)
