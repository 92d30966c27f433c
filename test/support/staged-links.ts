import { call, resultsOf } from "./mock-model.ts";

/** Stages a page whose token is new at each load, and returns the requests that its links get. */
export function stageLinks(errand) {
  const requests = [];
  // After an ordinary read, a page that looks signed out is loaded a second time.
  const doubt = "<form><input type=password></form>";
  for (const path of ["/thread", "/vote", "/logout", "/pin"]) {
    errand.sample.overrides.set(`https://x.com${path}`, ({ url }) => {
      requests.push(url.replace(/^\w+:\/\/[^/]+/, ""));
      return new Response(`<p>The page at ${path.slice(1)}${path === "/vote" ? doubt : ""}`, {
        headers: { "content-type": "text/html" },
      });
    });
  }
  let loads = 0;
  errand.sample.overrides.set("https://x.com/stage", () => {
    const token = `hush${++loads}token`;
    const html = `<meta name="csrf-token" content="${token}">
      <p><a href="/thread?t=7&sid=hush77c0">Logout</a>, <a rel="next" href="/vote?k=${token}">Upvote</a>,
      <a href="/pin" data-turbo-method="post">Pin</a>`;
    return new Response(html, { headers: { "content-type": "text/html" } });
  });
  return requests;
}

/** A turn that gives a tool the ref of the link with this label, on the first page that was read. */
export const openByRef = (tool, label) => (request) => {
  const [content] = resultsOf(request);
  return call(tool, { ref: Number(new RegExp(`${label}\\[[a-z]*(\\d+)`).exec(content)[1]) });
};
