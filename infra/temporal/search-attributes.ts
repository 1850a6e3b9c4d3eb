import type { Client, Connection } from "@temporalio/client";
import { searchAttributes } from "../../temporal.config.ts";
import { SetupError } from "../settings.ts";

const keywordType = 2;
const invalidArgument = 3;

/** Registers the search attributes that the namespace lacks. Temporal Cloud lets only its own tools do that. */
export async function ensureSearchAttributes(client: Client): Promise<void> {
  const { namespace } = client.options;
  for (const name of Object.values(searchAttributes)) {
    try {
      await client.workflowService.countWorkflowExecutions({ namespace, query: `${name} = "-"` });
    } catch (error) {
      if ((error as { code?: number }).code !== invalidArgument) throw error;
      await (client.connection as Connection).operatorService
        .addSearchAttributes({ namespace, searchAttributes: { [name]: keywordType } })
        .catch((cause: Error) => {
          const names = Object.values(searchAttributes).join(", ");
          throw new SetupError(
            `Could not register the search attribute ${name} (${cause.message}). ` +
              `Add ${names} to the namespace "${namespace}", each with the type Keyword.`,
          );
        });
    }
  }
}
