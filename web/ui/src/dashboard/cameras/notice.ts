import type { Camera } from "../types.ts";

type Facts = Pick<Camera, "name" | "privacy" | "attributes" | "sound" | "record">;

/** What attendees are told, from the cameras' present settings and the hours that recordings are kept, or 0 for no limit. */
export function noticeFor(cameras: Facts[], keptHours: number): { heading: string; sentences: string[] }[] {
  /** A sentence, if any camera fits, that names them unless all do. */
  const about = (fits: (camera: Facts) => boolean, sentence: string) => {
    const names = cameras.filter(fits).map(({ name }) => name);
    if (names.length === 0) return [];
    return [names.length === cameras.length ? `${sentence}.` : `${sentence} (${names.join(", ")}).`];
  };
  const isPrivate = ({ privacy }: Facts) => privacy;
  const isClear = ({ privacy }: Facts) => !privacy;
  const recorded = cameras.some(({ record }) => record)
    ? [
        ...about(({ record, privacy }) => record && !privacy, "Video is recorded, with what was found in it"),
        ...about(({ record, privacy }) => record && privacy, "Blurred video is recorded, with what was found in it"),
        ...about(({ record, sound }) => record && sound, "Sound is recorded"),
        keptHours ? `Recordings are deleted after ${keptHours} hours.` : "Recordings are kept until the organiser deletes them.",
      ]
    : ["No video or sound is being recorded. They are held in memory briefly, and then discarded."];
  return [
    {
      heading: "What is analysed",
      sentences: [
        "Software finds faces in the video and follows them while they are in view.",
        ...about(({ attributes }) => attributes, "It also estimates head direction, gaze, smiles and blinks"),
        "It does not recognise or identify anyone.",
      ],
    },
    {
      heading: "What is shown",
      sentences: [
        ...about(isPrivate, "Faces are blurred before anyone sees the video, though a face can be missed and clothes still show"),
        ...about(isClear, "Faces can be seen on screens, and by anyone who has been given a viewing link"),
        ...about(({ sound }) => sound, "Sound is passed on to viewers, and is not analysed"),
        ...(cameras.some(({ sound }) => sound) ? [] : ["No sound is passed on."]),
      ],
    },
    {
      heading: "Who handles the video",
      sentences: [
        ...about(isPrivate, "Only devices that the organiser trusts get the video unblurred"),
        ...about(isClear, "Phones and laptops that are lent to the event may analyse it, and their owners could see it"),
      ],
    },
    {
      heading: "What is kept",
      sentences: [...recorded, "Totals are kept, such as how many faces were in view and for how long. They hold no pictures."],
    },
  ];
}
