import { useMutation } from "@tanstack/preact-query";
import { useEffect, useState } from "preact/hooks";
import { signIn } from "../data/api.ts";
import { Button } from "../ui/button.tsx";
import { Field } from "../ui/form.tsx";
import { Problem } from "../ui/status.tsx";

const codeInAddress = () => new URLSearchParams(location.hash.slice(1)).get("code");

/** Redeems the code of a sign-in link. A spent one leaves an earlier sign-in as it is. */
export function useLinkCode(): { busy: boolean; failure?: string } {
  const [state, setState] = useState<ReturnType<typeof useLinkCode>>({ busy: Boolean(codeInAddress()) });
  useEffect(() => {
    function redeem() {
      const code = codeInAddress();
      if (!code) return;
      history.replaceState(null, "", location.pathname);
      signIn({ code }).then(
        () => setState({ busy: false }),
        ({ message }: Error) => setState({ busy: false, failure: message }),
      );
    }
    redeem();
    addEventListener("hashchange", redeem);
  }, []);
  return state;
}

export function SignIn({ failure }: { failure?: string }) {
  const [key, setKey] = useState("");
  const { mutate, isPending, error } = useMutation({ mutationFn: signIn });
  const message = error?.message ?? failure;
  return (
    <main class="sign-in">
      <form class="stack" onSubmit={(event) => (event.preventDefault(), mutate({ key: key.trim() }))}>
        <img src="/icon.svg" alt="" width={44} height={44} />
        <h1>Sign in to Perdure</h1>
        <p class="muted">
          Open the link that Perdure printed when it started. <code>perdure console</code> prints a new one.
        </p>
        {message && <Problem alert>{message}</Problem>}
        <Field label="Or paste an API key">
          <input
            type="password"
            required
            pattern="\s*[!-~]+\s*"
            autoComplete="off"
            placeholder="pd_…"
            value={key}
            onInput={({ currentTarget }) => setKey(currentTarget.value)}
          />
        </Field>
        <Button type="submit" kind="primary" busy={isPending}>
          Sign in
        </Button>
      </form>
    </main>
  );
}
