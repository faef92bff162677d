# One camera of each kind.
cameras:
  - name: Entrée
    url: rtsp://192.168.1.64:554/stream1
    username: admin
    password: 007
    mode: static
    min_face: 0.07
    lookahead: 0.5
    max_delay: 3
    tasks: 2
  - name: rehearsal
    url: clips/stage.mp4
    cluster: hall
  - name: phone
