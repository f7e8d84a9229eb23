import { type Contender, numbered, writeFiles } from "./measure.ts";

/** A usual test of a command-line tool: it starts several programs, and makes and removes some files. */
const TEST = `  cd "$BATS_TEST_TMPDIR"
  git init -q .
  printf 'b\\na\\n' | sort >file
  git add file
  run git ls-files
  [ "$output" = file ]
`;

/** A bats suite of at least five seconds, with `badguys exec` and without. */
export function wrappedSuite(folder: string, badguys: readonly string[]): { wrapped: Contender; bare: Contender } {
  const tests = numbered(20, (id) => [id, `@test "case ${id}" {\n${TEST}}\n`]).map(([, text]) => text);
  const cwd = writeFiles(folder, numbered(4, (id) => [`test/${id}.bats`, tests.join("")]));

  const bare = { argv: ["bats", "test"], cwd, proof: /^ok 80 /m };
  return { wrapped: { ...bare, argv: [...badguys, "exec", "--", ...bare.argv] }, bare };
}
