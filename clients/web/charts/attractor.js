// The path of the first three singular vectors in 3-D. Dragging or the arrow keys turn it.
class AttractorView {
  node = element("canvas.attractor");
  #attractor = null;
  #yaw = 0.04;
  #pitch = 0.14;
  destroy = watchLooks(this.node, () => this.#render());

  constructor() {
    Object.assign(this.node, { tabIndex: 0, role: "img", ariaLabel: "The reconstructed attractor" });
    this.node.onpointerdown = (event) => this.node.setPointerCapture(event.pointerId);
    this.node.onpointermove = (event) => event.buttons && this.#turn(event.movementX, event.movementY);
    this.node.onkeydown = (event) => {
      const by = { ArrowLeft: [-10, 0], ArrowRight: [10, 0], ArrowUp: [0, -10], ArrowDown: [0, 10] }[event.key];
      if (by) this.#turn(...by);
      return !by;
    };
  }

  draw(attractor) {
    this.#attractor = attractor;
    this.#render();
  }

  #turn(across, down) {
    this.#yaw += across / 100;
    this.#pitch += down / 100;
    this.#render();
  }

  // To [right, up, towards the viewer].
  #turned(x, y, z) {
    const depth = z * Math.cos(this.#yaw) - x * Math.sin(this.#yaw);
    const [cos, sin] = [Math.cos(this.#pitch), Math.sin(this.#pitch)];
    return [x * Math.cos(this.#yaw) + z * Math.sin(this.#yaw), y * cos - depth * sin, y * sin + depth * cos];
  }

  #render() {
    const { clientWidth: width, clientHeight: height } = this.node;
    Object.assign(this.node, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    if (!this.#attractor?.x.length) return;
    const context = this.node.getContext("2d");
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, this.node.width / 2, this.node.height / 2);

    const { x, y, z, continuous } = this.#attractor;
    const points = x.map((_, i) => (x[i] === null ? null : this.#turned(x[i], y[i], z[i])));
    // A few outliers may leave the picture rather than shrink it.
    const reach = (axis) => {
      const sizes = points.filter(Boolean).map((point) => Math.abs(point[axis])).sort((a, b) => a - b);
      return Math.max(sizes[Math.floor(0.998 * sizes.length)] ?? 0, 1.5);
    };
    const up = (0.46 * height) / reach(1);
    const right = Math.min((0.44 * width) / reach(0), 2 * up);
    const place = (point) => [point[0] * right, -point[1] * up];

    // Nearer parts are drawn stronger.
    const layers = Array.from({ length: 6 }, () => new Path2D());
    points.forEach((point, i) => {
      if (!point) return;
      const layer = layers[Math.min(Math.max(Math.floor(3 + 1.5 * point[2]), 0), 5)];
      if (!continuous || !points[i - 1]) return layer.rect(...place(point), 0.7, 0.7);
      layer.moveTo(...place(points[i - 1]));
      layer.lineTo(...place(point));
    });
    context.strokeStyle = colourOf("forecast");
    context.lineWidth = 0.8;
    layers.forEach((layer, depth) => {
      context.globalAlpha = 0.25 + 0.11 * depth;
      context.stroke(layer);
    });
    context.globalAlpha = 1;
    context.fillStyle = colourOf("earlier");
    context.beginPath();
    if (points.at(-1)) context.arc(...place(points.at(-1)), 3.5, 0, 2 * Math.PI);
    context.fill();
    this.#drawAxes(context, 28 - width / 2, height / 2 - 28);
  }

  #drawAxes(context, left, top) {
    context.translate(left, top);
    context.strokeStyle = context.fillStyle = colourOf("muted");
    Object.assign(context, { font: "10px sans-serif", textAlign: "center", textBaseline: "middle" });
    [[1, 0, 0], [0, 1, 0], [0, 0, 1]].forEach((axis, i) => {
      const [x, y] = this.#turned(...axis);
      const label = 16 + 6 / Math.max(Math.hypot(x, y), 0.1);
      context.stroke(new Path2D(`M0 0L${16 * x} ${-16 * y}`));
      context.fillText(i + 1, label * x, -label * y);
    });
  }
}

const attractorCaption = ({ x, dimension, delay }) =>
  x.length
    ? `The first three singular vectors of ${dimension} delays, ${counted(delay, "step")} apart. Drag to turn it.`
    : "There is too little variation in the history to show one.";
