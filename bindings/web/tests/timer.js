// Times the npm package for `benches/interfaces.py`. Each line of input is a method's name and its
// requests, in JSON. Each line of output is the seconds that they took together, and their answers.

import { createInterface } from "node:readline";
import { createSolver } from "../dist/index.js";

const solver = await createSolver();
for await (const line of createInterface({ input: process.stdin })) {
  const [method, requests] = JSON.parse(line);
  const began = performance.now();
  const answers = await Promise.all(requests.map((request) => solver[method](request)));
  console.log(JSON.stringify([(performance.now() - began) / 1000, answers]));
}
solver.close();
