// Rules and labels beneath a chart's series.
class Marks {
  constructor(context, area, graph) {
    Object.assign(this, { context, area, graph });
  }

  level(value, colour, label) {
    const { x, w } = this.area;
    const y = this.graph.toDomYCoord(value);
    this.#rule([x, y], [x + w, y], colour, label, [x + 6, y < 18 ? y + 13 : y - 5]);
  }

  upright(value, colour, label, atTop = false) {
    const { y, h } = this.area;
    const x = this.graph.toDomXCoord(value);
    this.#rule([x, y], [x, y + h], colour, label, [x + 5, atTop ? y + 12 : y + h - 14]);
  }

  // A triangle on the x axis.
  flag(value, colour) {
    const x = this.graph.toDomXCoord(value);
    this.context.fillStyle = colourOf(colour);
    this.context.fill(new Path2D(`M${x - 5} ${this.area.y + this.area.h}l5 -9l5 9z`));
  }

  #rule(from, to, colour, label, labelAt) {
    const { context } = this;
    context.save();
    context.strokeStyle = context.fillStyle = colourOf(colour);
    context.font = `11.5px ${getComputedStyle(document.body).fontFamily}`;
    context.setLineDash([4, 4]);
    context.stroke(new Path2D(`M${from}L${to}`));
    context.fillText(label, ...labelAt);
    context.restore();
  }
}
