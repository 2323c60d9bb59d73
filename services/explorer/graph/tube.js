// The shapes of the mould: a tube along a link's path, and the body around a stage.

const THINNEST = 1;
const THICKEST = 17;
const STEP = 9;

export const thickness = (weight) => THINNEST + (THICKEST - THINNEST) * weight;

/** The same name always wanders the same way. */
const phase = (name) => [...name].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 6283, 7) / 100;
const outline = (points) => `M${points.map(([x, y]) => `${Math.round(x * 10) / 10} ${Math.round(y * 10) / 10}`)}Z`;

function bezier(a, b, c, d, t) {
  const s = 1 - t;
  return s * s * s * a + 3 * s * s * t * b + 3 * s * t * t * c + t * t * t * d;
}

/** A tube leaves a stage already heading for where it goes, if no wider stage in that column is in its way. */
function corners(path, from, to) {
  const points = path.map(([x, y]) => ({ x, y, lean: 0 }));
  for (const [box, side] of [
    [from, 1],
    [to, -1],
  ]) {
    const [edge, beyond] = side > 0 ? [points[1], points[2]] : [points.at(-2), points.at(-3)];
    if (Math.abs(edge.x - box.x) > box.width / 2 + 24) continue;
    edge.x = box.x + side * Math.max(box.width / 2 - 14, 1);
    edge.y += Math.tanh((beyond.y - edge.y) / 110) * box.height * 0.24;
    edge.lean = 0.24;
  }
  return points;
}

function centreLine(points) {
  const line = [];
  for (const [at, b] of points.slice(1).entries()) {
    const a = points[at];
    const [run, rise] = [b.x - a.x, b.y - a.y];
    const steps = Math.min(Math.ceil(Math.hypot(run, rise) / STEP), rise ? 24 : 12);
    for (let step = 0; step < steps; step++) {
      const x = bezier(a.x, a.x + run * 0.45, b.x - run * 0.45, b.x, step / steps);
      line.push([x, bezier(a.y, a.y + rise * a.lean, b.y - rise * b.lean, b.y, step / steps)]);
    }
  }
  return line;
}

const distance = ([x, y], box) =>
  Math.hypot(Math.max(Math.abs(x - box.x) - box.width / 2, 0), Math.max(Math.abs(y - box.y) - box.height / 2, 0));

/** Gives a link's centre line, its middle, and its outline at any width. Only its ends are wider than that width. */
export function tube(link, from, to) {
  const seed = phase(link.source + link.target);
  const line = centreLine(corners(link.path, from, to));
  let along = 0;
  const rings = line.map((point, at) => {
    const [before, after] = [line[at - 1] ?? point, line[at + 1] ?? point];
    const [dx, dy] = [after[0] - before[0], after[1] - before[1]];
    const length = Math.hypot(dx, dy) || 1;
    along += length / 2;
    const free = Math.min(distance(point, from), distance(point, to));
    const wander = (3.8 * Math.sin(along / 43 + seed) + 0.8 * Math.sin(along / 17 + seed * 3)) * Math.tanh(free / 30);
    const [nx, ny] = [-dy / length, dx / length];
    const pulse = 1 + 0.09 * Math.sin(along / 17 + seed * 2);
    return { x: point[0] + nx * wander, y: point[1] + ny * wander, nx, ny, pulse, flare: Math.exp(-free / 13) };
  });
  const wall = (width, side) =>
    rings.map(({ x, y, nx, ny, pulse, flare }) => {
      const radius = side * ((width / 2) * pulse + flare * (2.5 + width * 0.42));
      return [x + nx * radius, y + ny * radius];
    });
  return {
    middle: rings[rings.length >> 1],
    centre: outline(rings.map(({ x, y }) => [x, y])).slice(0, -1),
    outline: (width) => outline([...wall(width, 1), ...wall(width, -1).reverse()]),
  };
}

/** A rounded, slightly uneven shape, `margin` wider all round than a stage's box. */
export function body({ name, x, y, width, height }, margin) {
  const seed = phase(name) + margin;
  const round = width > height * 1.5 ? 0.62 : 1;
  const bulge = (value) => Math.sign(value) * Math.abs(value) ** round;
  const uneven = Math.min(0.7 + margin * 0.16, height / 26);
  const points = Array.from({ length: 56 }, (_, at) => {
    const angle = (at / 56) * 2 * Math.PI;
    const grown = margin + uneven * (Math.sin(3 * angle + seed) + 0.7 * Math.sin(5 * angle + seed * 2));
    return [x + (width / 2 + grown) * bulge(Math.cos(angle)), y + (height / 2 + grown) * bulge(Math.sin(angle))];
  });
  return outline(points);
}
