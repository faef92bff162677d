import "uplot/dist/uPlot.min.css";
import "../styles/base.css";
import "../styles/screen.css";
import "../styles/dashboard.css";
import "../styles/cameras.css";
import "../styles/cluster.css";
import "../styles/jobs.css";
import "../styles/poster.css";
import "../styles/recordings.css";
import "../styles/report.css";
import "../styles/topologies.css";
import { render } from "preact";
import { App } from "../dashboard/App.tsx";

render(<App />, document.body);
