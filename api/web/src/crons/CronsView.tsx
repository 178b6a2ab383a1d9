import { call } from "../api/client";
import { useQuery } from "../api/useQuery";
import { useWarningCommand } from "../launch/Resume";
import { Failure } from "../shell/Failure";
import { may } from "../state/access";
import { topics } from "../state/topics";
import { openDialog } from "../tasks/dialog";
import { TurnOn } from "../tasks/Scheduler";
import { CronRow } from "./CronRow";
import { AddCron, SetUpDream } from "./dialogs";

const loadCrons = () => call("listCrons");

export function CronsView() {
  // A cron shows how its last task and the scheduler stand.
  const { data: crons, failure } = useQuery(loadCrons, topics.crons.value + topics.tasks.value);
  const command = useWarningCommand();
  const dream = crons?.find((cron) => cron.dream);
  return (
    <section class="shelf" aria-labelledby="crons-title">
      <div class="actions">
        <h2 id="crons-title" tabIndex={-1}>
          Crons
        </h2>
        {crons && may("setUpDream") && (
          <button type="button" aria-haspopup="dialog" onClick={() => openDialog(<SetUpDream dream={dream} />)}>
            {dream ? "Change dreaming" : "Set up dreaming"}
          </button>
        )}
        {may("addCron") && (
          <button type="button" class="primary" aria-haspopup="dialog" onClick={() => openDialog(<AddCron />)}>
            Add a cron
          </button>
        )}
      </div>
      <Failure text={failure} />
      {crons?.some(({ held }) => held) && (
        <div class="caution actions">
          <p class="grow">The scheduler is off, so a cron’s tasks will not start by themselves.</p>
          <TurnOn via={command} />
        </div>
      )}
      {crons && (
        <div class="card">
          {crons.length === 0 && <p class="quiet">None. A cron adds a task on a schedule.</p>}
          <ul class="rows">
            {crons.map((cron) => (
              <CronRow key={cron.id} cron={cron} />
            ))}
          </ul>
        </div>
      )}
    </section>
  );
}
