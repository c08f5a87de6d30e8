// Serves the page to this computer alone, on port 8000 or the next that is free.

import { context } from "esbuild";

const server = await context({});
const { port } = await server.serve({ host: "127.0.0.1", servedir: "site" });
console.log(`The page is at http://localhost:${port}/`);
