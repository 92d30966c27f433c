import { useQuery } from "@connectrpc/connect-query";
import { modelName } from "#api/model-name";
import { ThinkingLevel } from "#proto/errand/common/v1/execution";
import { type Model, ModelService } from "#proto/errand/model/v1/model_service";
import { nearestThinkingLevel } from "#tasks/thinking";
import { Choice, type PickerProps } from "./choice.tsx";

export interface ModelChoice {
  /** "provider/model". Empty follows the owner's default. */
  model: string;
  /** Unspecified shows as Off, and stays unspecified until a level is chosen. */
  thinkingLevel: ThinkingLevel;
}

const levelLabels: Record<ThinkingLevel, string> = {
  [ThinkingLevel.UNSPECIFIED]: "Off",
  [ThinkingLevel.OFF]: "Off",
  [ThinkingLevel.MINIMAL]: "Minimal",
  [ThinkingLevel.LOW]: "Low",
  [ThinkingLevel.MEDIUM]: "Medium",
  [ThinkingLevel.HIGH]: "High",
  [ThinkingLevel.XHIGH]: "Extra high",
  [ThinkingLevel.MAX]: "Max",
  [ThinkingLevel.OMIT]: "The provider's default",
};

export function labelOfModel(model: Model): string {
  const notes = model.languageModel ? model.aliases : [...model.aliases, "not a language model"];
  return notes.length > 0 ? `${modelName(model)} (${notes.join(", ")})` : modelName(model);
}

/** Two fields, Model and Reasoning, for the caller to lay out. */
export function ModelPicker({ value, onChange, error, ...field }: PickerProps<ModelChoice>) {
  const catalog = useQuery(ModelService.method.listModels, {});
  const byDefault = useQuery(ModelService.method.getDefaults, {}).data?.model;
  const enabled = catalog.data?.models.filter((model) => model.enabled);
  const chosen = value.model
    ? enabled?.find((model) => modelName(model) === value.model)
    : byDefault;
  const follow = `Follow the default${byDefault ? `: ${labelOfModel(byDefault)}` : ""}`;
  return (
    <>
      <Choice
        {...field}
        label="Model"
        error={error}
        value={value.model}
        onChange={(model) => onChange({ ...value, model })}
        options={
          enabled && [
            { value: "", label: follow },
            ...enabled.map((model) => ({ value: modelName(model), label: labelOfModel(model) })),
          ]
        }
        loadError={catalog.error}
        missing={{
          label: `${value.model} (unavailable)`,
          problem: "This model is unavailable, so runs fail. Enable it, or choose another.",
        }}
        problem={chosen?.enabled === false && "The default model is unavailable, so runs fail."}
        note={
          chosen?.languageModel === false &&
          "Not a language model: it lists a site's new items by fixed rules."
        }
      />
      <LevelChoice
        {...field}
        model={chosen}
        value={value.thinkingLevel}
        onChange={(thinkingLevel) => onChange({ ...value, thinkingLevel })}
      />
    </>
  );
}

function LevelChoice({ model, ...field }: PickerProps<ThinkingLevel> & { model?: Model }) {
  const saved = field.value || ThinkingLevel.OFF;
  const supported = model?.thinkingLevels ?? [];
  const levels = [...new Set([saved, ...supported, ThinkingLevel.OMIT])].sort((a, b) => a - b);
  const label = (level: ThinkingLevel) => {
    if (!model) return levelLabels[level];
    if (supported.length === 0) return "Not adjustable";
    const actual = nearestThinkingLevel(level, supported);
    return `${levelLabels[level]}${actual === level ? "" : ` (runs as ${levelLabels[actual]})`}`;
  };
  return (
    <Choice
      {...field}
      label="Reasoning"
      disabled={field.disabled || supported.length === 0}
      value={String(saved)}
      onChange={(level) => field.onChange(Number(level))}
      options={levels.map((level) => ({ value: String(level), label: label(level) }))}
    />
  );
}
