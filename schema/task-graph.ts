interface Node {
  key: string;
  dependsOn: string[];
}

export interface GraphFault {
  path: (string | number)[];
  message: string;
}

/** Some cycle, as keys that each depend on the next. */
function findCycle(nodes: Map<string, Node>): string[] | undefined {
  const cleared = new Set<string>();
  const trail = new Set<string>();
  function visit(key: string): string[] | undefined {
    if (cleared.has(key)) return undefined;
    if (trail.has(key)) return [...[...trail].slice([...trail].indexOf(key)), key];
    trail.add(key);
    const cycle = firstCycle(nodes.get(key)!.dependsOn);
    trail.delete(key);
    cleared.add(key);
    return cycle;
  }
  function firstCycle(keys: Iterable<string>): string[] | undefined {
    for (const key of keys) {
      const cycle = visit(key);
      if (cycle) return cycle;
    }
    return undefined;
  }
  return firstCycle(nodes.keys());
}

/** The first thing that keeps these tasks from being run in some order. */
export function graphFault(tasks: readonly Node[]): GraphFault | undefined {
  const nodes = new Map<string, Node>();
  for (const [index, task] of tasks.entries()) {
    if (nodes.has(task.key)) return { path: [index, "key"], message: `The key "${task.key}" is repeated` };
    nodes.set(task.key, task);
  }
  for (const [index, { key, dependsOn }] of tasks.entries()) {
    const path = [index, "dependsOn"];
    if (dependsOn.includes(key)) return { path, message: `"${key}" depends on itself` };
    const unknown = dependsOn.find((each) => !nodes.has(each));
    if (unknown !== undefined) return { path, message: `"${key}" depends on "${unknown}", which is no task's key` };
  }
  const cycle = findCycle(nodes);
  return (
    cycle && {
      path: [tasks.indexOf(nodes.get(cycle[0]!)!), "dependsOn"],
      message: `These tasks form a cycle: ${(cycle.length > 12 ? cycle.toSpliced(10, cycle.length - 11, "…") : cycle).join(" → ")}`,
    }
  );
}
