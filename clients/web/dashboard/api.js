class Unauthorised extends Error {}

// Resolves to the route's JSON, or to null if it has no such stream. Paths are relative, so that the page
// works under a proxy's prefix.
async function ask(route, query = {}) {
  const token = sessionStorage.getItem("token");
  // A header holds bytes, and the daemon compares the token's UTF-8.
  const headers = token ? { Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(token))}` } : {};
  const words = Object.entries(query).map(([key, value]) => `${key}=${encodeURIComponent(value)}`);
  const response = await fetch(`api/v1/${route}?${words.join("&")}`, { headers, signal: AbortSignal.timeout(30_000) });
  if (response.status === 401) throw new Unauthorised();
  if (response.status === 404) return null;
  if (!response.ok) throw new Error((await response.json()).error);
  return response.json();
}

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
