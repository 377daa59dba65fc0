import type { ReactNode } from "react";

type Props = { onSubmit: (field: (name: string) => string, form: HTMLFormElement) => void; children: ReactNode };

/** A form whose inputs keep their own state. `field` reads one by its name. */
export function Form({ onSubmit, children }: Props) {
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        const values = new FormData(event.currentTarget);
        onSubmit((name) => String(values.get(name) ?? ""), event.currentTarget);
      }}
    >
      {children}
    </form>
  );
}
