const ROW_HEIGHT = 48;
const STATE_TONES = { ready: "good", "warming up": "warn", stale: "bad" };
const ALARM_TONES = { firing: "bad", unknown: "warn", clear: "muted" };

const linkTo = (name) => `#${new URLSearchParams({ stream: name })}`;

// The searchable list, with firing alarms first. Only the rows in sight exist, so its size costs nothing.
class StreamList {
  #view = document.getElementById("list");
  #search = document.getElementById("search");
  #filter = document.getElementById("filter");
  #rows = this.#view.appendChild(element("div"));
  #links = new Map();
  #streams = [];
  #matches = [];
  #chosen = null;

  constructor() {
    this.#view.onscroll = () => this.#render();
    new ResizeObserver(() => this.#render()).observe(this.#view);
    this.#search.oninput = this.#filter.onchange = () => {
      this.#view.scrollTop = 0;
      this.#match();
    };
    this.#search.onkeydown = ({ key }) => {
      if (key === "Enter" && this.first) location.hash = linkTo(this.first);
    };
  }

  get first() {
    return this.#matches[0]?.stream;
  }

  show(streams) {
    const firing = (stream) => stream.alarm === "firing";
    this.#streams = [...streams.filter(firing), ...streams.filter((stream) => !firing(stream))];
    this.#match();
  }

  choose(name) {
    this.#chosen = name;
    this.#render();
  }

  #match() {
    const words = this.#search.value.toLowerCase().split(" ");
    const wanted = this.#filter.value;
    this.#matches = this.#streams.filter(
      ({ stream, state, alarm, anomaly }) =>
        (!wanted || [state, alarm, anomaly && "anomaly"].includes(wanted)) &&
        words.every((word) => stream.toLowerCase().includes(word)),
    );
    const some = this.#matches.length < this.#streams.length ? `${grouped(this.#matches.length)} of ` : "";
    document.getElementById("matches").textContent = some + counted(this.#streams.length, "stream");
    this.#rows.style.height = `${this.#matches.length * ROW_HEIGHT}px`;
    this.#render();
  }

  // A row keeps its element, so that an update loses neither the focus nor a click in progress.
  #render() {
    const first = Math.max(Math.floor(this.#view.scrollTop / ROW_HEIGHT) - 4, 0);
    const inSight = this.#matches.slice(first, first + Math.ceil(this.#view.clientHeight / ROW_HEIGHT) + 8);
    const links = new Map(inSight.map(({ stream }) => [stream, this.#links.get(stream) ?? element("a")]));
    for (const [name, link] of this.#links) if (!links.has(name)) link.remove();
    this.#links = links;
    inSight.forEach(({ stream, state, skill, alarm, anomaly, asleep }, i) => {
      const link = styled(links.get(stream), { top: `${(first + i) * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` });
      Object.assign(link, { href: linkTo(stream), title: printable(stream) });
      link.setAttribute("aria-current", stream === this.#chosen);
      const notes = [
        element(`span.${STATE_TONES[state]}`, state),
        alarm && element(`span.${ALARM_TONES[alarm]}`, `${alarm === "firing" ? "▲ " : ""}alarm ${alarm}`),
        anomaly && element("span.warn", "anomaly"),
        asleep && element("span.muted", "asleep"),
      ];
      fill(link, element("bdi", printable(stream)), element("span", skillText(skill)), element("small", notes));
      if (this.#rows.children[i] !== link) this.#rows.insertBefore(link, this.#rows.children[i] ?? null);
    });
  }
}
