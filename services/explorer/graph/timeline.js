// The slider that plays a skillset's history, over a count of its jobs.
import { fill, h, svg } from "../dom.js";
import { day, moment } from "../format.js";

const FRAME_MS = 70;
const PLAY = "M5 3l8 5-8 5z";
const PAUSE = "M4 3h2.5v10H4zM9.5 3H12v10H9.5z";

/** The nearest of the history's dates. They run up to now, so they shift a little between visits. */
export function frameAt({ dates }, at) {
  const time = Date.parse(at);
  if (Number.isNaN(time)) return dates.length - 1;
  const gaps = dates.map((date) => Math.abs(Date.parse(date) - time));
  return gaps.lastIndexOf(Math.min(...gaps));
}

function activity({ dates, jobs, edits }) {
  const most = Math.max(...jobs, 1);
  const bars = jobs.map((number, at) => `M${at} 20v${(-18 * number) / most}`);
  const marks = edits.map((edit) => `M${frameAt({ dates }, edit.at)} 0v20`);
  return svg(
    "svg",
    { viewBox: `0 0 ${dates.length - 1} 20`, preserveAspectRatio: "none", "aria-hidden": true },
    svg("path.bars", { d: bars.join("") }),
    svg("path.edit", { d: marks.join("") }),
  );
}

/** `onFrame` is told of each frame drawn, and `onRest` of the date where it stops: none for now. */
export function timeline(history, at, { onFrame, onRest, signal }) {
  const { dates } = history;
  const last = dates.length - 1;
  const slider = h("input", { type: "range", max: last, value: frameAt(history, at), "aria-label": "Date" });
  const icon = svg("path", { d: PLAY, fill: "currentColor" });
  const button = h("button.play", { "aria-label": "Play" }, svg("svg.icon", { viewBox: "0 0 16 16" }, icon));
  const date = h("time");
  let playing = null;

  function show(frame) {
    slider.value = frame;
    fill(date, frame === last ? "Now" : moment(dates[frame]));
    slider.setAttribute("aria-valuetext", date.textContent);
    slider.style.setProperty("--value", frame / last);
    onFrame(frame);
  }

  function setPlaying(timer) {
    clearInterval(playing);
    playing = timer;
    icon.setAttribute("d", timer ? PAUSE : PLAY);
    button.setAttribute("aria-label", timer ? "Pause" : "Play");
  }

  function rest() {
    setPlaying(null);
    onRest(slider.valueAsNumber === last ? null : dates[slider.value]);
  }

  function toggle() {
    if (playing) return rest();
    if (slider.valueAsNumber === last) show(0);
    setPlaying(setInterval(() => (slider.valueAsNumber < last ? show(slider.valueAsNumber + 1) : rest()), FRAME_MS));
  }

  button.addEventListener("click", toggle);
  slider.addEventListener("input", () => show(slider.valueAsNumber));
  slider.addEventListener("change", rest);
  signal.addEventListener("abort", () => setPlaying(null));
  show(slider.valueAsNumber);
  const scale = h(".scale", h("span", day(dates[0])), h("span", day(dates[last >> 1])), h("span", day(dates[last])));
  return [button, h(".track", activity(history), slider, scale), date];
}
