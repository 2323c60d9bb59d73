// Pan and zoom, by pointer, wheel, pinch or call.

const MARGIN = 44;
const READABLE = 0.72;
const [LEAST, MOST] = [0.05, 3];

export function camera(frame, scene, size, { onMove, signal }) {
  let [x, y, scale] = [0, 0, 1];
  let isMoved = false;
  const pointers = new Map();
  const room = () => frame.getBoundingClientRect();

  function place(...view) {
    [x, y, scale] = view;
    scene.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
    const { width, height } = room();
    onMove(scale, { x: -x / scale, y: -y / scale, width: width / scale, height: height / scale });
  }

  /** Show the whole graph, or if that is smaller than `least`, its start. */
  function fit(least = LEAST) {
    const { width, height } = room();
    const whole = Math.min((width - 2 * MARGIN) / size.width, (height - 2 * MARGIN) / size.height, 1.35);
    const to = whole > least * 0.7 ? whole : least;
    const top = size.height * to < height ? (height - size.height * to) / 2 : height / 2 - size.startY * to;
    place(Math.max((width - size.width * to) / 2, MARGIN), top, to);
  }

  function zoom(factor, atX = room().width / 2, atY = room().height / 2) {
    const by = Math.min(Math.max(scale * factor, LEAST), MOST) / scale;
    isMoved = true;
    place(atX - (atX - x) * by, atY - (atY - y) * by, scale * by);
  }

  function pan(dx, dy) {
    isMoved = true;
    place(x + dx, y + dy, scale);
  }

  /** Centre a point, if it is out of sight. */
  function bringIn(point) {
    const { width, height } = room();
    const shift = (at, length) => (at < MARGIN || at > length - MARGIN ? length / 2 - at : 0);
    place(x + shift(x + point.x * scale, width), y + shift(y + point.y * scale, height), scale);
  }

  frame.addEventListener("pointerdown", (event) => event.button === 0 && pointers.set(event.pointerId, event));
  frame.addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
    if (!frame.hasPointerCapture(event.pointerId) && Math.hypot(dx, dy) < 4) return;
    frame.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
    const other = [...pointers.values()].find((each) => each !== event);
    if (!other) return pan(dx, dy);
    const apart = (one) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) || 1;
    zoom(apart(event) / apart(last), other.clientX - room().left, other.clientY - room().top);
  });
  for (const type of ["pointerup", "pointercancel"]) {
    addEventListener(type, (event) => pointers.delete(event.pointerId), { signal });
  }
  frame.addEventListener("wheel", (event) => {
    event.preventDefault();
    if (!event.ctrlKey && !event.metaKey) return pan(-event.deltaX, -event.deltaY);
    zoom(Math.exp(-Math.tanh(event.deltaY / 40) / 4), event.clientX - room().left, event.clientY - room().top);
  });

  const centre = (point) => pan(room().width / 2 - x - point.x * scale, room().height / 2 - y - point.y * scale);

  function fitAll() {
    fit();
    isMoved = true;
  }

  return { zoom, centre, bringIn, fitAll, settle: () => isMoved || fit(READABLE) };
}
