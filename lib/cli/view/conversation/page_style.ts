/** The style sheet of `show --html`. It names only fonts that the reader's system has. */
export const PAGE_STYLE: string = `
:root {
  color-scheme: light dark;
  --page: #fff; --text: #1f2430; --faint: #5d6675; --line: #dde1e8; --panel: #f6f7f9;
  --accent: #2456c4; --accent-ground: #edf2fd; --good: #17692f; --good-ground: #e4f6e9;
  --bad: #b3261e; --bad-ground: #fdecea; --noted: #7d5200; --noted-ground: #fdf2d4;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #14171c; --text: #dfe3ea; --faint: #98a1b0; --line: #2e343e; --panel: #1b1f26;
    --accent: #8db1ff; --accent-ground: #1b2539; --good: #7bd696; --good-ground: #152b1d;
    --bad: #ff9c93; --bad-ground: #341b1b; --noted: #ebc366; --noted-ground: #322914;
  }
}
* { box-sizing: border-box; }
body {
  max-width: 54rem; margin: 0 auto; padding: 2.5rem 1.25rem; background: var(--page); color: var(--text);
  font: 1rem/1.55 system-ui, -apple-system, "Segoe UI", sans-serif; overflow-wrap: anywhere;
}
header { padding-bottom: 1.25rem; border-bottom: 1px solid var(--line); }
h1 { margin: 0 0 .75rem; font-size: 1.6rem; line-height: 1.25; }
dl { display: flex; flex-wrap: wrap; gap: .4rem 1.75rem; margin: 0; font-size: .85rem; }
dd { margin: 0; }
dt, time, small, footer, header p, .line i { color: var(--faint); font-style: normal; }
header p { margin: .6rem 0 0; font-size: .85rem; }
footer { margin-top: 3rem; padding-top: 1rem; border-top: 1px solid var(--line); font-size: .8rem; }
code, pre { font: .82rem/1.5 var(--mono); tab-size: 4; }
pre { margin: 0; padding: .6rem .8rem; overflow: auto; }

section { margin-top: 1.5rem; scroll-margin-top: 1rem; }
.speaker { margin-bottom: .35rem; font-size: .85rem; }
.speaker > * { margin-right: .4rem; }
.user { margin-top: 2.25rem; padding: .75rem 1rem; border-radius: 8px; background: var(--accent-ground); }
.user b { color: var(--accent); }
.undone { padding: .75rem 1rem; border: 1px dashed var(--noted); border-radius: 8px; background: none; color: var(--faint); }
.badge { padding: .05rem .55rem; border-radius: 1rem; color: var(--faint); font-size: .75rem; font-weight: 600; }
.noted { background: var(--noted-ground); color: var(--noted); }
.good, .added { background: var(--good-ground); color: var(--good); }
.bad, .removed { background: var(--bad-ground); color: var(--bad); }

.agent .message { margin: .75rem 0; }
.agent .speaker + .message { margin-top: 0; }
.agent .message:last-child { margin-bottom: 0; }
.plan, .question { padding: .75rem 1rem; border: 1px solid var(--line); border-radius: 8px; }
.message p { white-space: pre-wrap; }
.message :is(p, ul, ol, pre, table, blockquote) { margin: .6rem 0; }
.message li > :is(p, ul, ol) { margin: .15rem 0; }
.message > :first-child { margin-top: 0; }
.message > :last-child { margin-bottom: 0; }
.message :is(h2, h3, h4, h5, h6) { margin: 1.1rem 0 .4rem; font-size: 1rem; }
.message h2 { font-size: 1.25rem; }
.message h3 { font-size: 1.1rem; }
.message :is(ul, ol) { padding-inline-start: 1.6rem; }
.message code { padding: .1rem .3rem; border-radius: 4px; background: var(--panel); }
.message pre { border: 1px solid var(--line); border-radius: 6px; background: var(--panel); }
.message pre code { padding: 0; }
blockquote { padding-inline-start: 1rem; border-inline-start: 3px solid var(--line); color: var(--faint); }
hr { border: 0; border-top: 1px solid var(--line); }
u { color: var(--accent); text-decoration: none; }
table { display: block; overflow-x: auto; border-collapse: collapse; font-size: .9rem; overflow-wrap: normal; }
th, td { padding: .3rem .75rem; border: 1px solid var(--line); text-align: start; }
th { background: var(--panel); }
.center { text-align: center; }
.right { text-align: end; }

.action { overflow: hidden; border: 1px solid var(--line); border-radius: 6px; background: var(--panel); }
.action + .action { margin-top: .3rem; }
.line { display: flex; gap: .6rem; align-items: baseline; padding: .35rem .7rem; }
.line::before { content: ""; flex: none; width: .4rem; height: .4rem; }
.line code { flex: 1; max-height: 12em; overflow: auto; white-space: pre-wrap; }
.line .badge { max-width: 45%; }
summary { cursor: pointer; }
summary:hover { background: var(--accent-ground); }
summary:focus-visible { outline-offset: -2px; }
summary.line::before { border: solid var(--faint); border-width: 0 2px 2px 0; transform: rotate(-45deg); }
[open] > summary.line::before { transform: translateY(-2px) rotate(45deg); }
.action pre { border-top: 1px solid var(--line); background: var(--page); white-space: pre-wrap; }
.failure { color: var(--bad); }
[open] + .failure { display: none; }
.edit pre { padding: .3rem 0; }
.edit pre span { display: block; padding: 0 .8rem; }
.place { color: var(--accent); }

nav { display: none; }
@media screen and (min-width: 76rem) {
  body:has(nav) { position: relative; left: 8rem; }
  nav {
    display: block; position: fixed; top: 2.5rem; bottom: 1rem; left: calc(50% - 36rem); width: 15rem;
    overflow-y: auto; font-size: .82rem;
  }
  nav ol { margin: 0; padding-left: 2.2rem; color: var(--faint); }
  nav li { margin-bottom: .55rem; }
  nav a { color: inherit; text-decoration: none; }
  nav a:hover { color: var(--accent); }
}
`;
