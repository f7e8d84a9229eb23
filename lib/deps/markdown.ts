export { default as MarkdownIt } from "npm:markdown-it@15.0.3";
