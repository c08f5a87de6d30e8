// Makes the package in dist/ and the page in site/, from what wasm-bindgen has left in generated/.

import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const common = { bundle: true, target: "es2022", logLevel: "warning" };
for (const folder of ["dist", "site"]) rmSync(folder, { recursive: true, force: true });

// The WebAssembly travels as base64, which compresses badly unless it is compressed first.
const wasm = readFileSync("generated/taquin_web_bg.wasm");
writeFileSync("generated/taquin.wasm.gz", gzipSync(wasm, { level: 9 }));
const worker = await build({
  ...common,
  entryPoints: ["package/worker.ts"],
  loader: { ".gz": "binary" },
  minify: true,
  write: false,
});

// The worker's script is a chunk of its own, which a page loads only when it makes a solver.
const modules = {
  ...common,
  format: "esm",
  splitting: true,
  define: { WORKER_SCRIPT: JSON.stringify(worker.outputFiles[0].text) },
};
await build({ ...modules, entryPoints: ["package/index.ts"], outdir: "dist" });
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "--project", "package"], {
  stdio: "inherit",
});
copyFileSync("../../LICENSE", "LICENSE");
copyFileSync("../../docs/web.md", "README.md");

await build({
  ...modules,
  entryPoints: ["page/index.html", "page/main.ts", "page/style.css", "page/icon.svg"],
  loader: { ".html": "copy", ".svg": "copy" },
  minify: true,
  outdir: "site",
});
