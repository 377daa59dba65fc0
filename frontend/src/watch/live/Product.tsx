import { Button, Group, NativeSelect } from "@mantine/core";
import { api, at, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { Form } from "@/components/Form";
import { Refusal } from "@/components/Status";
import { text } from "@/text";
import classes from "./live.module.css";

const words = text.watch.live;

/** A native list and an error in place, since a full screen hides pop-overs and notifications. */
export function Product({ station, run }: { station: number; run: Schemas["LiveRun"] }) {
  const { can } = useProject();
  const change = api.useMutation("post", "/api/stations/{id}/product/", { meta: { ownError: true } });
  const others = run.products.filter((product) => product !== run.product);
  return (
    <section aria-label={words.product} className={classes.card}>
      <h3>{words.product}</h3>
      <b>{text.watch.revision(run.product, run.revision)}</b>
      <small>{run.requested ? words.changing(run.requested) : run.models.join(", ")}</small>
      {can("operate") && others.length > 0 && (
        <Form
          key={run.product}
          onSubmit={(field) => change.mutate({ ...at(station), body: { product: field("product") } })}
        >
          <Group gap="xs" mt={6} wrap="nowrap">
            <NativeSelect
              name="product"
              aria-label={words.changeTo}
              data={[{ value: "", label: words.choose }, ...others]}
              required
              flex={1}
            />
            <Button type="submit" variant="default" loading={change.isPending} flex="none">
              {words.change}
            </Button>
          </Group>
        </Form>
      )}
      <Refusal error={change.error} />
    </section>
  );
}
