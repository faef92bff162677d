import "../styles/base.css";
import { render } from "preact";
import { Brand } from "../shared/controls.tsx";

document.title = "No such page · Mobile Storm";
render(
  <main class="sheet stack">
    <Brand />
    <section class="card stack">
      <h1>No such page</h1>
      <p>To watch or to help, scan the organiser’s QR code again, or check that you have the whole link.</p>
      <a href="/">Organisers: open the dashboard</a>
    </section>
  </main>,
  document.body,
);
