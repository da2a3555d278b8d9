// Runs `job` again and again while the page is visible. It rests for `periodMs`, or for ten times as long as
// the job took, so that a page never takes much of a busy daemon.
class Poller {
  #job;
  #periodMs;
  #timer;
  #run = 0;

  constructor(periodMs, job) {
    this.#periodMs = periodMs;
    this.#job = job;
    this.now();
  }

  // The job is given a function that tells whether its result is still wanted.
  async now() {
    this.stop();
    const run = this.#run;
    const wanted = () => run === this.#run;
    const start = performance.now();
    try {
      if (!document.hidden) await this.#job(wanted);
    } finally {
      const restMs = Math.min(Math.max(this.#periodMs, 10 * (performance.now() - start)), 30_000);
      if (wanted()) this.#timer = setTimeout(() => this.now(), document.hidden ? 500 : restMs);
    }
  }

  stop() {
    clearTimeout(this.#timer);
    ++this.#run;
  }
}
