/** Importing a `.wasm.gz` file gives the file's bytes, which `tools/build.js` has esbuild embed. */
declare module "*.wasm.gz" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}
