import js from "@eslint/js";
import globals from "globals";

export default [
  {ignores: ["built"]},
  js.configs.recommended,
  {rules: {eqeqeq: "error", "prefer-const": "error", "no-var": "error", "no-shadow": "error"}},
  {files: ["static/*.js", "test/watch.js", "test/quest.js"], languageOptions: {globals: globals.browser}},
  {files: ["static/worker.js", "static/encoder.js"], languageOptions: {sourceType: "script", globals: globals.worker}},
  {files: ["static/worklet/*.js"], languageOptions: {globals: globals.audioWorklet}},
  {files: ["test/remote.js"], languageOptions: {globals: globals.node}},
];
