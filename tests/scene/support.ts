/** A TOML test whose steps are written as inline tables. `head` stands above them. */
export function steps(head: string, ...tables: string[]): string {
  return `${head}\nsteps = [\n${tables.map((table) => `  { ${table} },\n`).join("")}]\n`;
}

/** A config with one lane and the fence, whose tests work in scratch. More keys of `[suite]` may follow it. */
export const FENCED = `safety.leak_grace_seconds = 0.2
safety.prohibit = ["touch forbidden"]
[fence]
[suite]
workdir = "scratch"
kill_grace_seconds = 0.2
timeout_seconds = 30
jobs = 1
`;
