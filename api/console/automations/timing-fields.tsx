import { Field, named, Select } from "../ui/form.tsx";
import { repeats, type Timing, weekdays } from "./schedule.ts";

const zones = ["UTC", ...Intl.supportedValuesOf("timeZone")];

export function TimingFields({ timing, onChange }: { timing: Timing; onChange: (timing: Timing) => void }) {
  const { repeat, timeZone } = timing;
  const choice = <Name extends keyof Timing>(name: Name) => ({
    value: timing[name],
    onChange: (value: Timing[Name]) => onChange({ ...timing, [name]: value }),
  });
  const typed = (name: keyof Timing) => ({
    required: true,
    value: timing[name],
    onInput: ({ currentTarget }: { currentTarget: HTMLInputElement }) =>
      onChange({ ...timing, [name]: currentTarget.value }),
  });
  const byClock = repeat === "daily" || repeat === "weekdays" || repeat === "weekly";
  return (
    <div class="columns" style={{ "--column": "8.5rem" }}>
      <Field label="Runs">
        <Select options={repeats} {...choice("repeat")} />
      </Field>
      {repeat === "weekly" && (
        <Field label="Day">
          <Select options={Object.fromEntries(weekdays.entries())} {...choice("weekday")} />
        </Field>
      )}
      {byClock && (
        <Field label="Time">
          <input type="time" {...typed("time")} />
        </Field>
      )}
      {repeat === "interval" && (
        <Field label="Interval" hint="Such as 15m, 2h or 7d, counted from now.">
          <input {...typed("every")} />
        </Field>
      )}
      {repeat === "once" && (
        <Field label="Date and time">
          <input type="datetime-local" {...typed("at")} />
        </Field>
      )}
      {repeat === "cron" && (
        <Field label="Expression" hint="Minute, hour, day, month, weekday.">
          <input placeholder="0 9 1 * *" {...typed("cron")} />
        </Field>
      )}
      {(byClock || repeat === "cron") && (
        <Field label="Time zone">
          <Select options={named([...zones, timeZone])} {...choice("timeZone")} />
        </Field>
      )}
    </div>
  );
}
