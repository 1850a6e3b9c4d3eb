import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import * as fc from "fast-check";
import { checkPermission } from "../../activities/permissions/check-permission.ts";
import { ruleFor } from "../../activities/permissions/rules.ts";
import { splitCommand } from "../../activities/permissions/shell/split-command.ts";
import { fitsWildcard } from "../../activities/permissions/wildcard.ts";

const seeded = { seed: 4, numRuns: 300 };
const hazards = (command) => splitCommand(command).filter(({ hazard }) => hazard);

function decide(command, rules, mode = "normal") {
  const targets = splitCommand(command).map((part) => ({ ...part, rule: ruleFor(rules, "bash", part) }));
  return checkPermission({ mode, reviewer: "user", risk: "dangerous", targets }).decision;
}
const allow = (command) => ({ command, decision: "allow" });
const deny = (command) => ({ command, decision: "deny" });

test("destructive and unreadable commands ask whatever the mode and the rules allow", () => {
  const commands = String.raw`rm -rf x § rm -fr x § rm x -r § rm --recursive x § /bin/rm -R x § \rm -rf x § r''m -"rf" x
    $'\x72m' -rf x § rm $FLAGS x § rm {-r,x} § A=1 rm -rf x § sudo ls § dd if=a of=b § mkfs.ext4 a § kill 1
    git -C a push --force § git push o +main § git reset --hard § git clean -fdx § chmod -R 777 . § find . -delete
    find . -exec rm -rf {} + § xargs -0n 1 rm -rf § env -u A B=1 rm -rf x § timeout -s 9 5 rm -rf x § env -S 'rm -rf x'
    bash -o pipefail -c 'rm -rf x' § bash +e -c 'rm -rf x' § sh -c "$X" § cat x | sh § bash <(cat x) § . /dev/stdin
    $CMD x § {rm,-rf,x} § /bin/r? -rf x § eval "$X" § trap 'rm -rf x' EXIT § echo x > /dev/sda § echo "open § if ls
    xargs sh -c § xargs -I{} sh -c {} § xargs -I % % -rf x § find . -exec {} ; § alias a='rm -rf x'
    git restore src § git restore ./ § git restore -SW a § git restore --staged --worktree a § git restore -- --staged
    git checkout HEAD f.txt § git checkout main src § git checkout f.txt § git checkout ./ § git checkout -qf main
    git checkout -- a § git checkout --theirs a § git switch -f main § git switch --discard-changes main § git switch -C a
    git rm -f a § git worktree remove --force a § git reflog expire --all § rm -f * § rm ./* § rm src/*.* § rm -f .*`;
  for (const command of commands.split(/\s*[§\n]\s*/))
    assert.equal(decide(command, [allow("*")], "trust"), "ask", command);
});

test("everyday commands are not taken for destructive ones", () => {
  const commands = String.raw`rm a.txt § rm -f *.o § rm "build/$NAME" § echo 'rm -rf /' § git commit -m "sudo rm -rf" § git push -u o main
    grep -r dd . § ls # rm -rf x § command -v sudo § [ -f a ] && cat a § bash run.sh -c § git checkout -b f § . venv/bin/activate
    for f in *; do wc "$f"; done § npm test 2>&1 | tail -5 § ~/bin/tool § find . -exec wc {} + § xargs -I{} wc {} § export A=1
    git restore --staged . § git restore -S a § git checkout main § git checkout v1.2.x § git checkout -b fix/a.b origin/main
    git checkout main -q § git checkout - § git switch main § git switch -c fix § git rm --cached a § rm build/*.o`;
  for (const command of [...commands.split(/\s*[§\n]\s*/), "cat > a <<'E'\nrm -rf $(x)\nE", ""]) {
    assert.deepEqual(hazards(command), [], command);
  }
});

test("the last rule that fits wins, and every part must be allowed", () => {
  const rules = [allow("git *"), allow("echo *"), deny("git push *"), allow("git push origin draft")];
  const expected = {
    allow: ["git", "git status && git  'log' 2>&1 >/dev/null", "git push origin draft", 'echo "a; b $HOME"'],
    deny: ["git push", "git status; git push o m", "A=1 /usr/bin/git -C . push", "nohup git push", "echo $(git push)"],
    ask: ["gitk", "./git status", "PATH=. git status", "PATH=.; git log", "echo a > .bashrc", "git log | less"].concat([
      "echo ${x@P}",
      "echo $(( x ))",
      "for PATH in .; do git log; done",
    ]),
  };
  for (const [decision, commands] of Object.entries(expected)) {
    for (const command of commands) assert.equal(decide(command, rules), decision, command);
  }
});

const quote = (text) => `'${text.replaceAll("'", String.raw`'\''`)}'`;
const nestings = [
  (c) => `true && ${c}`,
  (c) => `false || ${c}`,
  (c) => `true\n${c}`,
  (c) => `true | { ${c}\n}`,
  (c) => `( ${c}\n)`,
  (c) => `true "$( ${c}\n)"`,
  (c) => `true \`${c.replace(/[\\`$]/g, "\\$&")}\n\``,
  (c) => `true "\${unset:-$( ${c}\n)}"`,
  (c) => `true $(( $( ${c}\n) + 1 ))`,
  (c) => `true <<< "$( ${c}\n)"`,
  (c) => `true <<E${c.length}\n$( ${c}\n)\nE${c.length}`,
  (c) => `v=$( ${c}\n)`,
  (c) => `if ${c}\nthen true; fi`,
  (c) => `for i in 1; do ${c}\ndone`,
  (c) => `case a in a) ${c}\n;; esac`,
  (c) => `[[ -n $( ${c}\n) ]]`,
  (c) => `f${c.length}() { ${c}\n}; f${c.length}`,
  (c) => `eval ${quote(c)}`,
  (c) => `env A=1 bash -c ${quote(c)}`,
];

test("a command that Bash runs is found however it is nested", async () => {
  const nested = fc.array(fc.constantFrom(...nestings), { maxLength: 4 });
  await fc.assert(
    fc.property(nested, (layers) => {
      const line = layers.reduce((inner, nest) => nest(inner), "printf ran >&3");
      const stdio = ["ignore", "ignore", "ignore", "pipe"];
      fc.pre(String(spawnSync("bash", ["-c", line], { stdio, env: { PATH: process.env.PATH } }).output[3]) === "ran");
      assert.equal(decide(line, [allow("*"), deny("printf *")]), "deny");
    }),
    seeded,
  );
});

test("any text splits into parts, and text past the limits is unreadable", async () => {
  const noise = fc.string({ unit: fc.constantFrom(..."a $(){}`'\"\\;|&<>\n#[]=".split(""), "eval ", "if ") });
  await fc.assert(
    fc.property(noise, (text) => splitCommand(text).length > 0),
    seeded,
  );
  for (const text of ["a".repeat(200_001), `${"env ".repeat(5000)}ls`, `${"ls $(".repeat(5000)}${")".repeat(5000)}`]) {
    assert.notDeepEqual(hazards(text), []);
  }
});

test("a wildcard agrees with a regular expression", async () => {
  const from = (letters) => fc.string({ unit: fc.constantFrom(...letters.split("")), maxLength: 6 });
  const agrees = (glob, text) =>
    fitsWildcard(glob, text) === new RegExp(`^${glob.replaceAll("*", ".*")}$`, "s").test(text);
  await fc.assert(fc.property(from("ab*"), from("ab\n"), agrees), { ...seeded, numRuns: 3000 });
});

test("path globs fit dot files and odd names, and a denial ignores case", () => {
  const fits = (path, fromRoot, decision = "deny") =>
    Boolean(ruleFor([{ path, decision }], "read", { path: { fromRoot, absolute: `/w/${fromRoot}` } }));
  for (const pair of [
    "*.env a/.env",
    "keys/** keys/.a/b",
    "keys/** keys",
    "keys/ keys/a",
    "./a/* a/b",
    "/w/a/* a/b",
    "keys/** KEYS/a\nb",
    "keys keys/a",
    "* ",
  ]) {
    assert.ok(fits(...pair.split(" ")), pair);
  }
  assert.ok(
    !fits("src/**", "SRC/a", "allow") &&
      !fits("*.md", "a.md/b", "allow") &&
      !fits("src/*.ts", "src/a/b.ts") &&
      !fits("src/**", "../src/a"),
  );
});

test("nothing lifts a denial, explore mode, plan mode or the need for an admin", async () => {
  const maybe = (...values) => fc.constantFrom(undefined, ...values);
  const rule = maybe(...["allow", "ask", "deny"].map((decision) => ({ decision })));
  const facts = fc.record({
    mode: fc.constantFrom("explore", "normal", "trust"),
    reviewer: fc.constantFrom("user", "auto_review", "full_access"),
    risk: fc.constantFrom("read", "write", "dangerous"),
    planMode: fc.boolean(),
    needsAdmin: fc.boolean(),
    runsElsewhere: fc.boolean(),
    repeatsUnknown: fc.boolean(),
    concern: maybe("why"),
    remembered: maybe("allowed", "denied"),
    targets: fc.array(fc.record({ rule, hazard: maybe("is destructive") }), { minLength: 1, maxLength: 2 }),
  });
  await fc.assert(
    fc.property(facts, (given) => {
      const { decision, cause } = checkPermission(given);
      const onlyReads = given.mode === "explore" || given.planMode;
      if ((onlyReads && given.risk !== "read") || given.targets.some((each) => each.rule?.decision === "deny")) {
        assert.equal(decision, "deny");
      }
      if (given.needsAdmin) assert.ok(decision === "deny" || cause === "admin");
      if (given.targets.some(({ hazard }) => hazard) && given.reviewer !== "full_access" && !given.runsElsewhere) {
        assert.notEqual(decision, "allow");
      }
    }),
    { ...seeded, numRuns: 3000 },
  );
});
