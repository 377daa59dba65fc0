import { Alert, Button, Group, Modal, Stack, Text, TextInput, type ButtonProps } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { notifications } from "@mantine/notifications";
import { lazy, Suspense } from "react";
import { api, at, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { Form } from "@/components/Form";
import { Refusal, Waiting } from "@/components/Status";
import { text } from "@/text";
import { basis, ClassFigures } from "../Figures";

const ComparisonSummary = lazy(async () => ({
  default: (await import("@/compare/ComparisonSummary")).ComparisonSummary,
}));

type Model = Schemas["ModelSummary"];

const words = text.runs.promotion;

function Promotion({ model, onClose }: { model: Model; onClose: () => void }) {
  const { data: plan } = api.useSuspenseQuery("get", "/api/models/{id}/promotion/", at(model.id), { gcTime: 0 });
  const promote = api.useMutation("post", "/api/models/{id}/promotion/", {
    meta: { ownError: true },
    onSuccess() {
      notifications.show({ message: words.nowInProduction(model.label) });
      onClose();
    },
  });
  const replaces = plan.replaces?.id ?? null;
  return (
    <Stack>
      {plan.replaces && <Text size="sm">{words.replaces(plan.replaces.label)}</Text>}
      {replaces && plan.version ? (
        <ComparisonSummary models={[replaces, model.id]} version={plan.version} />
      ) : (
        <>
          <Alert color={replaces ? "yellow" : "gray"} py="xs">
            {plan.obstacle} {model.figures && basis(model.figures)}
          </Alert>
          {model.figures && <ClassFigures model={model.id} figures={model.figures} />}
        </>
      )}
      <Refusal error={promote.error} />
      <Form onSubmit={(field) => promote.mutate({ ...at(model.id), body: { replaces, note: field("note") } })}>
        <Group align="flex-end">
          <TextInput name="note" label={words.note} maxLength={500} flex={1} />
          <Button variant="default" onClick={onClose}>
            {text.app.cancel}
          </Button>
          <Button type="submit" loading={promote.isPending}>
            {words.confirm}
          </Button>
        </Group>
      </Form>
    </Stack>
  );
}

/** Opens the change against the production model, class by class, before anything happens. */
export function PromoteButton({ model, ...button }: { model: Model } & ButtonProps) {
  const [opened, dialog] = useDisclosure();
  if (!useProject().can("train") || !model.runnable || model.stage === "production") return null;
  return (
    <>
      <Button {...button} onClick={dialog.open}>
        {words.promote}
      </Button>
      <Modal opened={opened} onClose={dialog.close} title={words.title(model.label)} size={820}>
        <Suspense fallback={<Waiting />}>
          <Promotion model={model} onClose={dialog.close} />
        </Suspense>
      </Modal>
    </>
  );
}

export const usePromotion = () =>
  api.useSuspenseQuery("get", "/api/projects/{id}/production/", at(useProject().id)).data.promotion;

export function RollBackButton() {
  const promotion = usePromotion();
  const rollBack = api.useMutation("post", "/api/models/{id}/rollback/", {
    onSuccess: ({ model_label }) =>
      notifications.show({ message: model_label ? words.nowInProduction(model_label) : words.none }),
  });
  const model = promotion?.model;
  if (!useProject().can("train") || !model) return null;
  const earlier = promotion.replaced_label;
  return (
    <Button
      variant="default"
      loading={rollBack.isPending}
      onClick={({ detail: clicks }) => {
        // A double click must not undo two promotions. Only leaving the project without a model asks first.
        if (clicks < 2 && (earlier || confirm(words.confirmWithdraw))) rollBack.mutate(at(model));
      }}
    >
      {earlier ? words.rollBack(earlier) : words.withdraw}
    </Button>
  );
}
