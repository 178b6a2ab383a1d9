import { useState } from "preact/hooks";
import { call } from "../api/client";
import type { Degrees, Forecast, WeatherPlace } from "../api/schema.gen";
import { useCommand } from "../api/useCommand";
import { useQuery } from "../api/useQuery";
import { Facts } from "../shell/Facts";
import { Modal } from "../shell/Modal";

const loadWeather = () => call("getWeather");

/** The place whose weather e-ink readers show. Opening the page fetches no forecast. */
export function WeatherCard() {
  const [version, setVersion] = useState(0);
  const [editing, setEditing] = useState(false);
  const { data, failure } = useQuery(loadWeather, version);
  const command = useCommand();
  const changed = () => {
    setEditing(false);
    setVersion((count) => count + 1);
  };
  const fetchForecast = () => call("getWeather", { params: { fetch: true }, signal: AbortSignal.timeout(30_000) });
  const place = data?.place;
  const trouble = [failure, command.failure, data?.error, data?.warning].find(Boolean);
  return (
    <section class="card" aria-labelledby="weather-title">
      <h2 id="weather-title">Weather on e-ink readers</h2>
      {place ? (
        <p>{[place.name, `${place.latitude.toFixed(2)}, ${place.longitude.toFixed(2)}`].filter(Boolean).join(" at ")}</p>
      ) : (
        <p class="quiet">No place is set, so nothing is fetched.</p>
      )}
      {data?.forecast && <Days forecast={data.forecast} degrees={place?.degrees ?? "C"} />}
      {trouble && <p class="failure">{trouble}</p>}
      <div class="actions">
        <button type="button" onClick={() => setEditing(true)}>
          {place ? "Change the place…" : "Set a place…"}
        </button>
        {place && (
          <>
            <button type="button" onClick={() => command.run(() => fetchForecast().then(changed))}>
              Get the forecast
            </button>
            <button type="button" onClick={() => command.run((key) => call("clearWeather", { key }).then(changed))}>
              Clear the place
            </button>
          </>
        )}
      </div>
      {editing && <PlaceForm place={place} onSet={changed} onClose={() => setEditing(false)} />}
    </section>
  );
}

function Days({ forecast, degrees }: { forecast: Forecast; degrees: Degrees }) {
  const scaled = (celsius: number) => Math.round(degrees === "F" ? (celsius * 9) / 5 + 32 : celsius);
  const rows: Record<string, string> = {};
  for (const day of forecast.days.slice(0, 3)) {
    const name = new Date(`${day.date}T12:00`).toLocaleDateString(undefined, { weekday: "long" });
    rows[name] = `${scaled(day.low_celsius)} to ${scaled(day.high_celsius)} °${degrees} ${day.words ?? ""}`;
  }
  return (
    <>
      <Facts rows={rows} />
      <p class="quiet">
        <a href={forecast.licence} target="_blank" rel="noreferrer">
          {forecast.credit}
        </a>
      </p>
    </>
  );
}

interface FormProps {
  place: WeatherPlace | undefined;
  onSet: () => void;
  onClose: () => void;
}

function PlaceForm({ place, onSet, onClose }: FormProps) {
  const [texts, setTexts] = useState({
    latitude: String(place?.latitude ?? ""),
    longitude: String(place?.longitude ?? ""),
    name: place?.name ?? "",
    contact: place?.contact ?? "",
  });
  const [degrees, setDegrees] = useState(place?.degrees ?? "C");
  const command = useCommand();
  const body = { ...texts, latitude: parseFloat(texts.latitude), longitude: parseFloat(texts.longitude), degrees };
  const save = () => command.run((key) => call("setWeather", { body, key }).then(onSet));
  const field = (label: string, name: keyof typeof texts, type: "number" | "text") => (
    <label class="field">
      <span>{label}</span>
      <input
        type={type}
        step="any"
        required={name !== "name"}
        value={texts[name]}
        onInput={(event) => setTexts({ ...texts, [name]: event.currentTarget.value })}
      />
    </label>
  );
  return (
    <Modal title="Weather" command={command} submit={{ label: "Save", onSubmit: save }} onClose={onClose}>
      {field("Latitude; south is negative", "latitude", "number")}
      {field("Longitude; west is negative", "longitude", "number")}
      {field("Name on the screen", "name", "text")}
      {field("Your email address or website", "contact", "text")}
      <label class="field">
        <span>Scale</span>
        <select value={degrees} onChange={(event) => setDegrees(event.currentTarget.value === "F" ? "F" : "C")}>
          <option value="C">Celsius</option>
          <option value="F">Fahrenheit</option>
        </select>
      </label>
      <p class="quiet">
        MET Norway gets the coordinates, rounded to two decimals, and the contact, which its terms ask for.
      </p>
    </Modal>
  );
}
