// A view is a file in views/, and its name is its URL. It exports `title`, `load(params)` and `draw(data, page)`.
// One that exports `tab` is in the bar, in this order.
import * as graph from "./views/graph.js";
import * as review from "./views/review.js";
import * as jobs from "./views/jobs.js";
import * as job from "./views/job.js";
import * as goals from "./views/goals.js";
import * as sprint from "./views/sprint.js";
import * as lessons from "./views/lessons.js";
import * as query from "./views/query.js";

export const views = new Map(Object.entries({ graph, review, jobs, job, goals, sprint, lessons, query }));
