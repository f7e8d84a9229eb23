import { UsageError } from "../base/errors.ts";

type Condition = (isTrue: (word: string) => boolean) => boolean;

/** A parsed `-k` or `-m`. */
export interface Expression {
  words: string[];
  /** Whether it holds, given which of its words do. */
  holds: Condition;
}

const DEEPEST_NESTING = 200;
const KEYWORDS = ["and", "or", "not", "(", ")"];

/** Parses words joined by `and`, `or`, `not` and parentheses, as pytest's `-k` and `-m` take them. */
export function parseExpression(text: string, flag: string): Expression {
  const tokens: string[] = text.match(/[()]|[^\s()]+/g) ?? [];
  if (tokens.length === 0) return { words: [], holds: () => true };
  let [position, depth] = [0, 0];
  const accept = (token: string): boolean => tokens[position] === token && ++position > 0;
  const refuse = (expected: string): never => {
    const found = position < tokens.length ? `"${tokens[position]}"` : "the end";
    throw new UsageError(
      `${flag} "${text}": expected ${expected}, but found ${found}`,
      `join words with and, or, not and parentheses, as in ${flag} "push and not slow"`,
    );
  };
  const chain = (operator: string, operand: () => Condition): Condition[] => {
    const operands = [operand()];
    while (accept(operator)) operands.push(operand());
    return operands;
  };

  function disjunction(): Condition {
    const options = chain("or", conjunction);
    return (holds) => options.some((option) => option(holds));
  }

  function conjunction(): Condition {
    const demands = chain("and", operand);
    return (holds) => demands.every((demand) => demand(holds));
  }

  function nested(parse: () => Condition): Condition {
    if (++depth > DEEPEST_NESTING) {
      throw new UsageError(`${flag}: nested deeper than the limit of ${DEEPEST_NESTING} levels`, "simplify it");
    }
    const inner = parse();
    depth--;
    return inner;
  }

  function operand(): Condition {
    if (accept("not")) {
      const negated = nested(operand);
      return (holds) => !negated(holds);
    }
    if (accept("(")) {
      const inner = nested(disjunction);
      return accept(")") ? inner : refuse('")"');
    }
    const word = tokens[position];
    if (word === undefined || KEYWORDS.includes(word)) refuse("a word");
    position++;
    return (holds) => holds(word);
  }

  const holds = disjunction();
  if (position < tokens.length) refuse('"and" or "or"');
  return { words: [...new Set(tokens)].filter((token) => !KEYWORDS.includes(token)), holds };
}
