import react from "@vitejs/plugin-react";
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { defineConfig, type Plugin } from "vite";

/** WhiteNoise sends a file's `.gz` twin to browsers that take it. */
const precompress: Plugin = {
  name: "precompress",
  writeBundle({ dir }, bundle) {
    for (const file of Object.values(bundle)) {
      writeFileSync(`${dir}/${file.fileName}.gz`, gzipSync(file.type === "chunk" ? file.code : file.source));
    }
  },
};

export default defineConfig(({ command }) => ({
  base: command === "build" ? "/static/" : "/",
  plugins: [react(), precompress],
  resolve: { alias: { "@": fileURLToPath(new URL("src", import.meta.url)) } },
  html: { cspNonce: "CSP_NONCE" }, // the server puts a new one here for each request
  build: {
    outDir: "../flawline/platform/web",
    emptyOutDir: true,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 800,
  },
  server: { proxy: { "/api": { target: "http://127.0.0.1:8000", changeOrigin: false } } },
}));
