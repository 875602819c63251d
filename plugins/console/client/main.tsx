import { render } from "preact";
import { App } from "./app.tsx";

const pageUrl = new URL(document.baseURI);
if (pageUrl.username || pageUrl.password) {
  // The start-up link contains the token, and every link would inherit it. The browser has cached it by now.
  pageUrl.username = "";
  pageUrl.password = "";
  location.replace(pageUrl);
} else render(<App />, document.body);
